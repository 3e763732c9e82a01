// A stack's whole life, and the calls that describe it.
import { randomUUID } from 'node:crypto';

const hot = (resources, values = {}, more) => ({
  heat_template_version: '2021-04-16',
  resources,
  outputs: Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value }])),
  ...more,
});
const thing = (properties = {}, more) => ({ type: 'OS::Heat::TestResource', properties, ...more });
const slow = (action, seconds, more) => thing({ action_wait_secs: { [action]: seconds } }, more);
const random = (properties = {}) => ({ type: 'OS::Heat::RandomString', properties });
const attr = (...path) => ({ get_attr: path });
const param = (name) => ({ get_param: name });
const strings = (defaults) => ({
  parameters: Object.fromEntries(
    Object.entries(defaults).map(([name, value]) => [name, { type: 'string', default: value }]),
  ),
});
/** A template that outputs each of its parameters. */
const echo = (defaults) =>
  hot({}, Object.fromEntries(Object.keys(defaults).map((name) => [name, param(name)])), strings(defaults));
const child = hot(
  { leaf: thing({ value: param('text') }) },
  { text: attr('leaf', 'output') },
  strings({ text: 'plain' }),
);
const withChild = (template = child) => ({ files: { 'child.yaml': JSON.stringify(template) } });

const unique = () => `u${randomUUID().slice(0, 8)}`;
const lacks = (object, names) => names.split(' ').filter((name) => !(name in object));
const pick = (object, names) => Object.fromEntries(names.split(' ').map((name) => [name, object[name]]));
const fault = ({ status, json }) => [status, json?.error?.type];
const names = (rows) => rows.map((row) => row.resource_name).sort();
const column = async (stack, member, depth) =>
  Object.fromEntries((await stack.resources(depth)).map((r) => [r.resource_name, r[member]]));
const statuses = (stack, depth) => column(stack, 'resource_status', depth);
const events = async (stack, query = '') => (await stack.call('GET', `/events?sort_dir=asc&${query}`)).json.events;
const order = async (stack, status) =>
  (await events(stack))
    .filter((e) => e.resource_status === status && e.resource_name !== stack.name)
    .map((e) => e.resource_name);
const reaches = (t, stack, name, status) =>
  t.until(`${name} in ${status}`, async () => (await statuses(stack))[name] === status);
/** Heat says DELETE_COMPLETE a moment before it lets go of the name. */
const gone = (t, stack) =>
  t.until('free name', async () => (await t.call('GET', `/stacks/${stack.name}`)).status === 404);
const rolledBack = (stack) => stack.settle((now) => now.stack_status.startsWith('ROLLBACK'));
const action = (stack, name) => stack.act('POST', '/actions', { [name]: null });

/** Runs an operation; gives its result and what became of each resource's physical id. */
async function effect(stack, operation, depth) {
  const before = await column(stack, 'physical_resource_id', depth);
  const status = await operation();
  const after = await column(stack, 'physical_resource_id', depth);
  const fate = (name) =>
    !(name in before) ? 'added' : !(name in after) ? 'removed' : before[name] === after[name] ? 'kept' : 'changed';
  return { status, ids: Object.fromEntries(Object.keys({ ...before, ...after }).map((name) => [name, fate(name)])) };
}
const updated = (stack, template, more, depth) => effect(stack, () => stack.update(template, more), depth);

async function snapshot(t, stack, name) {
  const { id } = (await stack.call('POST', '/snapshots', { name })).json;
  await t.until(
    'snapshot',
    async () => (await stack.call('GET', `/snapshots/${id}`)).json.snapshot.status !== 'IN_PROGRESS',
  );
  await stack.settle();
  return id;
}

export default {
  // Create and delete

  'create answers with an id and a link': async (t) => {
    const stack_name = unique();
    const { status, json } = await t.call('POST', '/stacks', { stack_name, template: hot({}) });
    const path = `/stacks/${stack_name}/${json.stack.id}`;
    t.see('code', status);
    t.see('link leads to the stack', json.stack.links.find((link) => link.rel === 'self').href.endsWith(path));
    await t.until('stack', async () => (await t.call('GET', path)).json.stack.stack_status === 'CREATE_COMPLETE');
    t.see('delete code', (await t.call('DELETE', path)).status);
  },
  'a template may be sent as YAML text': async (t) => {
    const stack = await t.create(
      'heat_template_version: 2021-04-16\nresources:\n  a: {type: OS::Heat::TestResource}\noutputs:\n  a: {value: {get_attr: [a, output]}}\n',
      { environment: 'parameters: {}\n' },
    );
    t.see('status', stack.status);
    t.see('outputs', await stack.outputs());
  },
  'resources are created in dependency order and deleted in reverse': async (t) => {
    const stack = await t.create(
      hot({
        top: thing({}, { depends_on: 'middle' }),
        middle: thing({ value: attr('bottom', 'output') }),
        bottom: thing(),
      }),
    );
    t.see('created', await order(stack, 'CREATE_COMPLETE'));
    t.see('status', await stack.delete());
    t.see('deleted', await order(stack, 'DELETE_COMPLETE'));
  },
  'a deleted stack is found by id only': async (t) => {
    const stack = await t.create(hot({ a: thing() }));
    await stack.delete();
    await gone(t, stack);
    const shown = await stack.show();
    t.see('by id', [shown.stack_status, typeof shown.deletion_time]);
    t.see('by name', fault(await t.call('GET', `/stacks/${stack.name}`)));
    t.see('listed', (await t.call('GET', `/stacks?name=${stack.name}`)).json.stacks.length);
    t.see(
      'listed with show_deleted',
      (await t.call('GET', `/stacks?name=${stack.name}&show_deleted=true`)).json.stacks.map((s) => s.stack_status),
    );
  },
  'a name is taken until its stack is deleted': async (t) => {
    const first = await t.create(hot({}));
    t.see('while it exists', fault(await t.call('POST', '/stacks', { stack_name: first.name, template: hot({}) })));
    await first.delete();
    await gone(t, first);
    const second = await t.create(hot({}), { stack_name: first.name });
    t.see('afterwards', [second.status, second.id === first.id]);
  },
  'delete stops a create in progress': async (t) => {
    const stack = await t.start(hot({ a: slow('create', 600), b: thing({}, { depends_on: 'a' }) }));
    await reaches(t, stack, 'a', 'CREATE_IN_PROGRESS');
    t.see('status', await stack.delete());
    t.see('ever created', await order(stack, 'CREATE_COMPLETE'));
  },

  // Update

  'an updatable property changes in place': async (t) => {
    const template = (value) => hot({ a: thing({ value }), other: thing() }, { a: attr('a', 'output') });
    const stack = await t.create(template('one'));
    t.see('updated_time before', (await stack.show()).updated_time);
    t.see('update', await updated(stack, template('two')));
    t.see('statuses', await statuses(stack));
    t.see('outputs', await stack.outputs());
    t.see('updated_time after', typeof (await stack.show()).updated_time);
  },
  'an update with no change touches nothing': async (t) => {
    const template = hot(
      { secret: random(), user: thing({ value: attr('secret', 'value') }) },
      { secret: attr('user', 'output') },
    );
    const stack = await t.create(template);
    const { secret } = await stack.outputs();
    t.see('update', await updated(stack, template));
    t.see('statuses', await statuses(stack));
    t.see('value kept', (await stack.outputs()).secret === secret);
  },
  'a replacement reaches its dependants': async (t) => {
    const template = (salt) =>
      hot(
        {
          secret: random({ salt }),
          follows: thing({ value: attr('secret', 'value') }),
          rebuilt: thing({ update_replace_value: attr('secret', 'value') }),
          waits: thing({}, { depends_on: 'secret' }),
        },
        { secret: attr('secret', 'value'), copy: attr('follows', 'output') },
      );
    const stack = await t.create(template('one'));
    const before = await stack.outputs();
    t.see('update', await updated(stack, template('two')));
    const after = await stack.outputs();
    t.see('values', { changed: after.secret !== before.secret, copied: after.copy === after.secret });
  },
  'the old resource goes after its dependants have moved': async (t) => {
    const template = (version) =>
      hot({ base: thing({ update_replace_value: version }), user: thing({ value: { get_resource: 'base' } }) });
    const stack = await t.create(template('1'));
    const marker = (await events(stack)).at(-1).id;
    await stack.update(template('2'));
    const steps = (await events(stack, `marker=${marker}`)).map((e) => `${e.resource_name} ${e.resource_status}`);
    t.see(
      'steps',
      steps.filter((step) => ['base CREATE_COMPLETE', 'user UPDATE_COMPLETE', 'base DELETE_COMPLETE'].includes(step)),
    );
  },
  'update_replace turns a change of value into a replacement': async (t) => {
    const template = (value) => hot({ a: thing({ value, update_replace: true }) }, { a: attr('a', 'output') });
    const stack = await t.create(template('one'));
    t.see('update', await updated(stack, template('two')));
    t.see('statuses', await statuses(stack));
    t.see('outputs', await stack.outputs());
  },
  'resources are added, removed and renamed': async (t) => {
    const stack = await t.create(hot({ stays: thing(), goes: thing(), old_name: random() }));
    t.see(
      'update',
      await updated(stack, hot({ stays: thing(), comes: thing({}, { depends_on: 'stays' }), new_name: random() })),
    );
    t.see('to nothing', await updated(stack, hot({})));
  },
  'a dependency is reversed': async (t) => {
    const stack = await t.create(hot({ a: thing(), b: thing({}, { depends_on: 'a' }) }));
    t.see('update', await updated(stack, hot({ a: thing({}, { depends_on: 'b' }), b: thing() })));
    t.see('required_by', await column(stack, 'required_by'));
    await stack.delete();
    t.see('deleted', await order(stack, 'DELETE_COMPLETE'));
  },
  'a change of type replaces': async (t) => {
    const stack = await t.create(hot({ a: thing() }));
    t.see('update', await updated(stack, hot({ a: random({ length: 7 }) }, { a: attr('a', 'value') })));
    t.see('types', await column(stack, 'resource_type'));
    t.see('length', (await stack.outputs()).a.length);
  },
  'metadata is served, and a change to it replaces nothing': async (t) => {
    const template = (metadata) => hot({ a: thing({ value: 'one' }), b: thing({}, { metadata }) });
    const stack = await t.create(template({ role: 'web', peer: attr('a', 'output') }));
    t.see('metadata', (await stack.call('GET', '/resources/b/metadata')).json);
    t.see('update', await updated(stack, template({ role: 'db' })));
  },
  'a condition adds and removes resources and outputs': async (t) => {
    const template = hot(
      {
        always: thing({ value: { if: ['wanted', 'with', 'without'] } }),
        extra: thing({ value: 'here' }, { condition: 'wanted' }),
      },
      {},
      {
        parameters: { wanted: { type: 'boolean' } },
        conditions: { wanted: param('wanted') },
        outputs: {
          always: { value: attr('always', 'output') },
          extra: { value: attr('extra', 'output'), condition: 'wanted' },
        },
      },
    );
    const stack = await t.create(template, { parameters: { wanted: false } });
    for (const wanted of [true, false]) {
      t.see(`to ${wanted}`, await updated(stack, template, { parameters: { wanted } }));
      t.see(`outputs when ${wanted}`, await stack.outputs());
    }
  },
  'a changed file updates the nested stack in place': async (t) => {
    const parent = hot({ nest: { type: 'child.yaml' } }, { text: attr('nest', 'text') });
    const stack = await t.create(parent, withChild());
    const grown = hot({ leaf: thing({ value: 'edited' }), twig: thing() }, { text: attr('leaf', 'output') });
    t.see('update', await updated(stack, parent, withChild(grown), 1));
    t.see('outputs', await stack.outputs());
  },
  'an invalid update leaves the stack as it was': async (t) => {
    const stack = await t.create(hot({ a: thing({ value: 'one' }) }, { a: attr('a', 'output') }));
    t.see('unknown property', await stack.update(hot({ a: thing({ colour: 'red' }) })));
    t.see('unknown dependency', await stack.update(hot({ a: thing({}, { depends_on: 'b' }) })));
    t.see('status', (await stack.show()).stack_status);
    t.see('outputs', await stack.outputs());
  },
  'PUT forgets the parameters that it leaves out': async (t) => {
    const template = echo({ a: 'default a', b: 'default b' });
    const stack = await t.create(template, { parameters: { a: 'given a', b: 'given b' } });
    t.see('code', (await stack.call('PUT', '', { template, parameters: { a: 'new a' } })).status);
    t.see('status', await stack.settle((now) => now.stack_status.startsWith('UPDATE')));
    t.see('outputs', await stack.outputs());
  },
  'PATCH keeps the template and the other parameters': async (t) => {
    const stack = await t.create(echo({ a: 'default a', b: 'default b' }), {
      parameters: { a: 'given a', b: 'given b' },
    });
    t.see('status', await stack.act('PATCH', '', { parameters: { a: 'new a' } }));
    t.see('outputs', await stack.outputs());
  },
  'PATCH with a new template keeps the parameters that it still has': async (t) => {
    const stack = await t.create(echo({ a: '-', b: '-' }), { parameters: { a: 'given a', b: 'given b' } });
    t.see('status', await stack.act('PATCH', '', { template: echo({ a: '-', c: 'default c' }) }));
    t.see('outputs', await stack.outputs());
  },
  'PATCH keeps the files and the environment': async (t) => {
    const template = hot(
      { nest: { type: 'My::Child', properties: { text: param('text') } } },
      { text: attr('nest', 'text') },
      strings({ text: 'one' }),
    );
    const stack = await t.create(template, {
      ...withChild(),
      environment: { resource_registry: { 'My::Child': 'child.yaml' } },
    });
    t.see('update', await effect(stack, () => stack.act('PATCH', '', { parameters: { text: 'two' } }), 1));
    t.see('outputs', await stack.outputs());
  },
  'clear_parameters goes back to the default': async (t) => {
    const stack = await t.create(echo({ a: 'default a', b: 'default b' }), {
      parameters: { a: 'given a', b: 'given b' },
    });
    t.see('status', await stack.act('PATCH', '', { clear_parameters: ['b'] }));
    t.see('outputs', await stack.outputs());
  },
  'an immutable parameter cannot change': async (t) => {
    const template = hot({}, { zone: param('zone') }, { parameters: { zone: { type: 'string', immutable: true } } });
    const stack = await t.create(template, { parameters: { zone: 'east' } });
    t.see('other value', fault(await stack.call('PUT', '', { template, parameters: { zone: 'west' } })));
    t.see('same value', await stack.update(template, { parameters: { zone: 'east' } }));
    t.see('outputs', await stack.outputs());
  },
  'a newer update supersedes one in progress': async (t) => {
    const stack = await t.create(hot({ a: thing({ value: 'one' }) }));
    await stack.call('PUT', '', {
      template: hot({ a: thing({ value: 'one' }), slow: slow('create', 6), never: thing({}, { depends_on: 'slow' }) }),
    });
    await reaches(t, stack, 'slow', 'CREATE_IN_PROGRESS');
    t.see('status', await stack.update(hot({ a: thing({ value: 'three' }) }, { a: attr('a', 'output') })));
    t.see('statuses', await statuses(stack));
    t.see('outputs', await stack.outputs());
    t.see('dependant was created', (await order(stack, 'CREATE_COMPLETE')).includes('never'));
  },

  // Failure, rollback and cancel

  'a failed create is finished by an update': async (t) => {
    const template = (fail) =>
      hot(
        {
          first: thing(),
          second: thing({ fail }, { depends_on: 'first' }),
          third: thing({ value: 'done' }, { depends_on: 'second' }),
        },
        { third: attr('third', 'output') },
      );
    const stack = await t.create(template(true));
    t.see('status', stack.status);
    t.see('statuses', await statuses(stack));
    t.see('the reason names the resource', (await stack.show()).stack_status_reason.includes('second'));
    const { status, ids } = await updated(stack, template(false));
    t.see('update', [status, ids.first]);
    t.see('statuses afterwards', await statuses(stack));
    t.see('outputs', await stack.outputs());
  },
  'a resource that failed to update is replaced by the next update': async (t) => {
    const template = (value, fail) => hot({ a: thing({ value, fail }), b: thing() }, { a: attr('a', 'output') });
    const stack = await t.create(template('one', false));
    t.see('failure', await updated(stack, template('two', true)));
    t.see('statuses', await statuses(stack));
    t.see('repair', await updated(stack, template('two', false)));
    t.see('outputs', await stack.outputs());
  },
  'a failure in a nested stack fails the parent, which can be deleted': async (t) => {
    const stack = await t.create(
      hot({ nest: { type: 'child.yaml' } }),
      withChild(hot({ leaf: thing({ fail: true }) })),
    );
    t.see('status', stack.status);
    t.see('statuses', await statuses(stack, 1));
    t.see('delete', await stack.delete());
  },
  'a failed create rolls back to nothing': async (t) => {
    const stack = await t.start(hot({ good: thing(), bad: thing({ fail: true }, { depends_on: 'good' }) }), {
      disable_rollback: false,
    });
    t.see('status', await rolledBack(stack));
    t.see('good was deleted', (await order(stack, 'DELETE_COMPLETE')).includes('good'));
    t.see(
      'alive',
      Object.values(await statuses(stack)).filter((status) => status.startsWith('CREATE')),
    );
  },
  'a failed update rolls back values, parameters and template': async (t) => {
    const template = (extra) =>
      hot({ a: thing({ value: param('text') }), ...extra }, { a: attr('a', 'output') }, strings({ text: '-' }));
    const stack = await t.create(template(), { parameters: { text: 'one' } });
    t.see(
      'update',
      await effect(stack, async () => {
        await stack.call('PUT', '', {
          template: template({ bad: thing({ fail: true }, { depends_on: 'a' }) }),
          parameters: { text: 'two' },
          disable_rollback: false,
        });
        return rolledBack(stack);
      }),
    );
    t.see('outputs', await stack.outputs());
    t.see('parameter', (await stack.show()).parameters.text);
    t.see('template', Object.keys((await stack.call('GET', '/template')).json.resources));
  },
  'rollback returns to the resource that was being replaced': async (t) => {
    const template = (salt, fail) =>
      hot(
        { secret: random({ salt }), user: thing({ value: attr('secret', 'value'), fail }) },
        { secret: attr('secret', 'value'), copy: attr('user', 'output') },
      );
    const stack = await t.create(template('one', false));
    const { secret } = await stack.outputs();
    const { status, ids } = await effect(stack, async () => {
      await stack.call('PUT', '', { template: template('two', true), disable_rollback: false });
      return rolledBack(stack);
    });
    t.see('update', [status, ids.secret]);
    t.see(
      'values kept',
      Object.values(await stack.outputs()).map((value) => value === secret),
    );
  },
  'cancel_update rolls back': async (t) => {
    const stack = await t.create(hot({ a: thing({ value: 'one' }) }, { a: attr('a', 'output') }));
    t.see(
      'update',
      await effect(stack, async () => {
        await stack.call('PUT', '', {
          template: hot({ a: thing({ value: 'two' }), slow: slow('create', 12, { depends_on: 'a' }) }),
        });
        await reaches(t, stack, 'slow', 'CREATE_IN_PROGRESS');
        t.see('code', (await stack.call('POST', '/actions', { cancel_update: null })).status);
        return rolledBack(stack);
      }),
    );
    t.see('outputs', await stack.outputs());
  },
  'cancel_without_rollback leaves the update failed': async (t) => {
    const stack = await t.create(hot({}));
    await stack.call('PUT', '', { template: hot({ a: thing(), slow: slow('create', 12, { depends_on: 'a' }) }) });
    await reaches(t, stack, 'slow', 'CREATE_IN_PROGRESS');
    t.see('code', (await stack.call('POST', '/actions', { cancel_without_rollback: null })).status);
    t.see('status', await stack.settle());
    await t.until('end of the slow create', async () => (await statuses(stack)).slow !== 'CREATE_IN_PROGRESS');
    t.see('next update', await updated(stack, hot({ a: thing() })));
  },

  // Actions

  'suspend and resume reach nested stacks': async (t) => {
    const stack = await t.create(hot({ a: thing(), nest: { type: 'child.yaml' } }), withChild());
    for (const name of ['suspend', 'resume']) {
      t.see(name, await effect(stack, () => action(stack, name), 1));
      t.see(`after ${name}`, await statuses(stack, 1));
    }
  },
  'a suspended stack can be deleted but not updated': async (t) => {
    const stack = await t.create(hot({ a: thing() }));
    await action(stack, 'suspend');
    t.see('update', fault(await stack.call('PUT', '', { template: hot({}) })));
    t.see('delete', await stack.delete());
  },
  'check marks a healthy stack, and the next update keeps its resources': async (t) => {
    const template = hot({ a: thing(), b: thing({}, { depends_on: 'a' }) });
    const stack = await t.create(template);
    t.see('status', await action(stack, 'check'));
    t.see('statuses', await statuses(stack));
    t.see('update', await updated(stack, template));
  },
  'senseless actions are refused': async (t) => {
    const stack = await t.create(hot({}));
    const bodies = {
      none: {},
      unknown: { explode: null },
      two: { suspend: null, resume: null },
      'cancel when idle': { cancel_update: null },
    };
    for (const [label, body] of Object.entries(bodies))
      t.see(label, (await stack.call('POST', '/actions', body)).status);
    t.see('status', (await stack.show()).stack_status);
  },
  'a busy stack refuses a snapshot': async (t) => {
    const stack = await t.start(hot({ a: slow('create', 600) }));
    await reaches(t, stack, 'a', 'CREATE_IN_PROGRESS');
    t.see('status', (await stack.show()).stack_status);
    t.see('snapshot', fault(await stack.call('POST', '/snapshots', {})));
  },
  'a resource marked unhealthy is replaced': async (t) => {
    const template = hot({ sick: thing(), well: thing() });
    const stack = await t.create(template);
    t.see(
      'code',
      (await stack.call('PATCH', '/resources/sick', { mark_unhealthy: true, resource_status_reason: 'disk is full' }))
        .status,
    );
    t.see(
      'resource',
      pick((await stack.call('GET', '/resources/sick')).json.resource, 'resource_status resource_status_reason'),
    );
    t.see('stack', (await stack.show()).stack_status);
    t.see('update', await updated(stack, template));
  },
  'a resource marked healthy again is kept': async (t) => {
    const template = hot({ a: thing() });
    const stack = await t.create(template);
    for (const mark_unhealthy of [true, false]) await stack.call('PATCH', '/resources/a', { mark_unhealthy });
    t.see('statuses', await statuses(stack));
    t.see('update', await updated(stack, template));
    t.see('no flag', (await stack.call('PATCH', '/resources/a', {})).status);
    t.see('no such resource', (await stack.call('PATCH', '/resources/b', { mark_unhealthy: true })).status);
  },
  'deletion_policy Retain outlives the stack': async (t) => {
    const config = (deletion_policy) => ({
      type: 'OS::Heat::SoftwareConfig',
      properties: { config: 'x' },
      deletion_policy,
    });
    const stack = await t.create(hot({ retained: config('Retain'), deleted: config('Delete') }));
    const ids = await column(stack, 'physical_resource_id');
    t.see('status', await stack.delete());
    for (const name of ['retained', 'deleted'])
      t.see(name, (await t.call('GET', `/software_configs/${ids[name]}`)).status);
    await t.call('DELETE', `/software_configs/${ids.retained}`);
  },
  'an external resource is used, never deleted': async (t) => {
    const owner = await t.create(
      hot({ net: { type: 'OS::Neutron::Net', properties: { name: 'borrowed' } } }, { id: { get_resource: 'net' } }),
    );
    const { id } = await owner.outputs();
    const user = await t.create(
      hot(
        { net: { type: 'OS::Neutron::Net', external_id: id } },
        { id: { get_resource: 'net' }, name: attr('net', 'name') },
      ),
    );
    const outputs = await user.outputs();
    t.see('borrower', [user.status, outputs.id === id, outputs.name]);
    t.see('delete', await user.delete());
    t.see('still there', (await owner.call('GET', '/resources/net?with_attr=show')).json.resource.attributes.show.name);
  },

  // Snapshots

  'a snapshot is taken, listed, shown and deleted': async (t) => {
    const stack = await t.create(hot({ a: thing() }));
    const id = await snapshot(t, stack, 'monday');
    const shown = (await stack.call('GET', `/snapshots/${id}`)).json.snapshot;
    t.see('stack', (await stack.show()).stack_status);
    t.see('missing members', lacks(shown, 'id name status status_reason data creation_time'));
    t.see('resources', Object.keys(shown.data.resources));
    t.see(
      'listed',
      (await stack.call('GET', '/snapshots')).json.snapshots.map((s) => [s.name, s.status, s.id === id]),
    );
    t.see('delete code', (await stack.call('DELETE', `/snapshots/${id}`)).status);
    await t.until('empty list', async () => (await stack.call('GET', '/snapshots')).json.snapshots.length === 0);
    t.see('afterwards', (await stack.call('GET', `/snapshots/${id}`)).status);
  },
  'restore goes back to the template of the snapshot': async (t) => {
    const stack = await t.create(hot({ a: thing({ value: 'one' }) }, { a: attr('a', 'output') }));
    const id = await snapshot(t, stack, 'before');
    await stack.update(hot({ a: thing({ value: 'two' }), b: thing() }));
    t.see('restore', await effect(stack, () => stack.act('POST', `/snapshots/${id}/restore`)));
    t.see('outputs', await stack.outputs());
  },

  // Preview and validate

  'a preview of a create lists resources and makes nothing': async (t) => {
    const stack_name = unique();
    const template = hot(
      { a: thing({ value: param('text') }), b: thing({}, { depends_on: 'a' }) },
      {},
      { description: 'Two things', ...strings({ text: '-' }) },
    );
    const { status, json } = await t.call('POST', '/stacks/preview', {
      stack_name,
      template,
      parameters: { text: 'given' },
    });
    const a = json.stack.resources.find((r) => r.resource_name === 'a');
    t.see('stack', [status, json.stack.stack_name === stack_name, json.stack.description, json.stack.parameters.text]);
    t.see('resources', names(json.stack.resources));
    t.see('a', [a.resource_type, a.properties.value, a.required_by]);
    t.see('exists', (await t.call('GET', `/stacks/${stack_name}`)).status);
  },
  'a preview of an update sorts resources by what would happen': async (t) => {
    const stack = await t.create(
      hot({ same: thing(), edited: thing({ value: 'one' }), swapped: random({ length: 5 }), dropped: thing() }),
    );
    const template = hot({
      same: thing(),
      edited: thing({ value: 'two' }),
      swapped: random({ length: 6 }),
      fresh: thing(),
    });
    const { json } = await stack.call('PUT', '/preview', { template });
    for (const kind of ['unchanged', 'updated', 'replaced', 'added', 'deleted'])
      t.see(kind, names(json.resource_changes[kind]));
    t.see('nothing happened', [(await stack.show()).stack_status, names(await stack.resources())]);
  },
  'validate describes the parameters': async (t) => {
    const parameters = {
      size: {
        type: 'number',
        label: 'Size',
        description: 'In GB',
        default: 2,
        constraints: [{ range: { min: 1, max: 9 } }],
      },
      tier: { type: 'string', constraints: [{ allowed_values: ['gold', 'tin'] }] },
      key: { type: 'string', hidden: true, constraints: [{ length: { min: 4 } }, { allowed_pattern: '[a-z]+' }] },
    };
    const parameter_groups = [{ label: 'Disk', parameters: ['size', 'tier'] }];
    const { status, json } = await t.call('POST', '/validate', {
      template: hot({ a: thing() }, {}, { description: 'A disk', parameters, parameter_groups }),
    });
    t.see('reply', [status, json.Description, json.ParameterGroups]);
    t.see('size', pick(json.Parameters.size, 'Type Label Description Default MinValue MaxValue NoEcho'));
    t.see('tier', pick(json.Parameters.tier, 'Type Label AllowedValues'));
    t.see('key', pick(json.Parameters.key, 'NoEcho MinLength AllowedPattern'));
  },
  'validate refuses a faulty template': async (t) => {
    const templates = {
      'unknown type': hot({ a: { type: 'No::Such::Type' } }),
      'unknown property': hot({ a: thing({ colour: 'red' }) }),
      'unknown dependency': hot({ a: thing({}, { depends_on: 'b' }) }),
      'unknown version': { heat_template_version: '1999-01-01' },
      'not YAML': 'a: [',
    };
    for (const [label, template] of Object.entries(templates))
      t.see(label, (await t.call('POST', '/validate', { template })).status);
  },

  // Reading a stack

  'the members of a stack': async (t) => {
    const stack = await t.create(hot({}, {}, { description: 'Nothing much', parameters: { n: { type: 'number' } } }), {
      parameters: { n: 3 },
      timeout_mins: 25,
    });
    const shown = await stack.show();
    const [listed] = (await t.call('GET', `/stacks?name=${stack.name}`)).json.stacks;
    const summary =
      'id links stack_name description stack_status stack_status_reason creation_time updated_time deletion_time stack_owner parent stack_user_project_id tags';
    t.see('missing when listed', lacks(listed, summary));
    t.see(
      'missing when shown',
      lacks(
        shown,
        `${summary} parameters outputs template_description timeout_mins disable_rollback capabilities notification_topics`,
      ),
    );
    t.see(
      'values',
      pick(shown, 'description template_description timeout_mins disable_rollback parent deletion_time outputs'),
    );
    t.see('parameters', [
      shown.parameters.n,
      shown.parameters['OS::stack_name'] === stack.name,
      shown.parameters['OS::stack_id'] === stack.id,
    ]);
    t.see('time format', /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/.test(shown.creation_time));
  },
  'the members of a resource': async (t) => {
    const stack = await t.create(hot({ a: thing({ value: 'one' }), b: thing({}, { depends_on: 'a' }) }));
    const listed = (await stack.resources()).find((r) => r.resource_name === 'a');
    const { resource } = (await stack.call('GET', '/resources/a')).json;
    const summary =
      'resource_name logical_resource_id physical_resource_id resource_type resource_status resource_status_reason required_by creation_time updated_time links';
    t.see('missing when listed', lacks(listed, summary));
    t.see('missing when shown', lacks(resource, `${summary} description attributes`));
    t.see('values', [
      pick(resource, 'logical_resource_id resource_type resource_status required_by'),
      resource.attributes.output,
    ]);
    t.see(
      'links',
      [
        ['self', `${stack.path}/resources/a`],
        ['stack', stack.path],
      ].map(([rel, end]) => resource.links.find((link) => link.rel === rel).href.endsWith(end)),
    );
  },
  'the members of an event': async (t) => {
    const stack = await t.create(hot({ a: thing({ value: 'one' }) }));
    const all = await events(stack);
    const event = all.find((e) => e.resource_name === 'a' && e.resource_status === 'CREATE_COMPLETE');
    t.see(
      'missing',
      lacks(
        event,
        'id event_time resource_name logical_resource_id physical_resource_id resource_status resource_status_reason links',
      ),
    );
    t.see(
      'links',
      ['self', 'resource', 'stack'].filter((rel) => event.links.some((link) => link.rel === rel)),
    );
    t.see(
      'the stack opens and closes the list',
      [all[0], all.at(-1)].map((e) => [
        e.resource_name === stack.name,
        e.physical_resource_id === stack.id,
        e.resource_status,
      ]),
    );
    const shown = (await stack.call('GET', `/resources/a/events/${event.id}`)).json.event;
    t.see('shown', [shown.id === event.id, shown.resource_type, shown.resource_properties.value]);
  },
  'template, environment and files come back': async (t) => {
    const environment = {
      parameters: { a: 'from environment' },
      parameter_defaults: { text: 'shared' },
      resource_registry: { 'My::Child': 'child.yaml' },
    };
    const stack = await t.create(
      hot({ nest: { type: 'My::Child' } }, { note: { get_file: 'note.txt' } }, strings({ a: '-', b: '-' })),
      {
        environment,
        parameters: { b: 'from request' },
        files: { ...withChild().files, 'note.txt': 'hello\n' },
      },
    );
    const stored = (await stack.call('GET', '/environment')).json;
    const files = (await stack.call('GET', '/files')).json;
    t.see('template', (await stack.call('GET', '/template')).json);
    t.see('environment', [stored.parameters, stored.parameter_defaults, stored.resource_registry['My::Child']]);
    t.see('files', [Object.keys(files).sort(), files['note.txt']]);
  },
  'outputs are listed and shown one by one': async (t) => {
    const outputs = {
      plain: { description: 'A list', value: [1, 'two'] },
      live: { description: 'An attribute', value: attr('a', 'output') },
    };
    const stack = await t.create(hot({ a: thing({ value: 'one' }) }, {}, { outputs }));
    t.see(
      'listed',
      Object.fromEntries((await stack.call('GET', '/outputs')).json.outputs.map((o) => [o.output_key, o.description])),
    );
    for (const key of ['plain', 'live'])
      t.see(key, pick((await stack.call('GET', `/outputs/${key}`)).json.output, 'output_key output_value description'));
    t.see('unknown', (await stack.call('GET', '/outputs/other')).status);
    t.see(
      'present without resolve_outputs',
      'outputs' in (await stack.call('GET', '?resolve_outputs=false')).json.stack,
    );
  },
  'export describes the stack and leaves it alone': async (t) => {
    const stack = await t.create(hot({ a: thing() }));
    const { status, json } = await stack.call('GET', '/export');
    t.see('stack', [status, json.id === stack.id, json.name === stack.name, json.action, json.status]);
    t.see('resource', [
      pick(json.resources.a, 'name type action status'),
      json.resources.a.resource_id === (await column(stack, 'physical_resource_id')).a,
    ]);
    t.see('afterwards', (await stack.show()).stack_status);
  },
  'a hidden parameter is masked, and survives a PATCH': async (t) => {
    const parameters = { password: { type: 'string', hidden: true }, user: { type: 'string' } };
    const stack = await t.create(hot({}, { password: param('password') }, { parameters }), {
      parameters: { password: 'swordfish', user: 'ann' },
    });
    t.see('shown', pick((await stack.show()).parameters, 'password user'));
    await stack.act('PATCH', '', { parameters: { user: 'bob' } });
    t.see('shown afterwards', pick((await stack.show()).parameters, 'password user'));
    t.see('outputs', await stack.outputs());
  },
  'a stack is found by name or id, through a redirect': async (t) => {
    const stack = await t.create(hot({ a: thing() }));
    for (const [label, key, rest] of [
      ['name', stack.name, ''],
      ['id', stack.id, ''],
      ['resources', stack.name, '/resources'],
      ['events', stack.name, '/events'],
      ['template', stack.id, '/template'],
    ]) {
      const { status, location } = await t.call('GET', `/stacks/${key}${rest}`, undefined, { redirect: 'manual' });
      t.see(label, [status, location?.endsWith(stack.path + rest)]);
    }
    t.see('delete by name', (await t.call('DELETE', `/stacks/${stack.name}`)).status);
    t.see('status', await stack.settle((now) => now.stack_status.startsWith('DELETE')));
  },

  // Lists

  'tags are kept by PATCH and replaced when given': async (t) => {
    const stack = await t.create(hot({}), { tags: 'red,green' });
    const tags = async () => (await stack.show()).tags.sort();
    t.see('created', await tags());
    await stack.act('PATCH', '', {});
    t.see('patched', await tags());
    await stack.update(hot({}), { tags: 'blue' });
    t.see('replaced', await tags());
  },
  'stacks are filtered by tags, name and status': async (t) => {
    const [mine, red, blue] = [unique(), unique(), unique()];
    const stacks = {
      both: await t.create(hot({}), { tags: `${mine},${red},${blue}` }),
      red: await t.create(hot({}), { tags: `${mine},${red}` }),
      failed: await t.create(hot({ a: thing({ fail: true }) }), { tags: mine }),
    };
    const queries = {
      tags: `tags=${red},${blue}`,
      tags_any: `tags_any=${red},${blue}`,
      not_tags: `tags=${mine}&not_tags=${red},${blue}`,
      not_tags_any: `tags=${mine}&not_tags_any=${red},${blue}`,
      names: `name=${stacks.red.name}&name=${stacks.failed.name}`,
      status: `name=${stacks.red.name}&name=${stacks.failed.name}&status=FAILED`,
    };
    for (const [label, query] of Object.entries(queries)) {
      const found = (await t.call('GET', `/stacks?${query}`)).json.stacks;
      t.see(label, found.map(({ id }) => Object.keys(stacks).find((key) => stacks[key].id === id)).sort());
    }
  },
  'stacks are sorted and paged': async (t) => {
    const tag = unique();
    for (const letter of 'bca') await t.create(hot({}), { stack_name: `${tag}-${letter}`, tags: tag });
    const list = async (query) => (await t.call('GET', `/stacks?tags=${tag}&sort_keys=stack_name&${query}`)).json;
    const letters = ({ stacks }) => stacks.map((s) => s.stack_name.at(-1));
    const page = await list('sort_dir=asc&limit=2&with_count=true');
    t.see('descending', letters(await list('sort_dir=desc')));
    t.see('first page', [letters(page), page.count]);
    t.see('second page', letters(await list(`sort_dir=asc&limit=2&marker=${page.stacks[1].id}`)));
  },
  'a nested stack is a stack of its own, listed only on request': async (t) => {
    const stack = await t.create(hot({ nest: { type: 'child.yaml', properties: { text: 'inner' } } }), withChild());
    const [nest] = await stack.resources();
    const id = nest.physical_resource_id;
    const shown = (await t.call('GET', `/stacks/${id}`)).json.stack;
    t.see('link', nest.links.find((link) => link.rel === 'nested').href.endsWith(`/stacks/${shown.stack_name}/${id}`));
    t.see('shown', [
      shown.stack_status,
      shown.parent === stack.id,
      shown.parameters.text,
      shown.outputs.map((o) => o.output_value),
    ]);
    t.see('listed', (await t.call('GET', `/stacks?id=${id}`)).json.stacks.length);
    t.see('listed with show_nested', (await t.call('GET', `/stacks?id=${id}&show_nested=true`)).json.stacks.length);
  },
  'resources are listed to a depth': async (t) => {
    const files = { ...withChild().files, 'middle.yaml': JSON.stringify(hot({ inner: { type: 'child.yaml' } })) };
    const stack = await t.create(hot({ outer: { type: 'middle.yaml' } }), { files });
    for (const depth of [0, 1, 2]) t.see(`depth ${depth}`, await column(stack, 'resource_type', depth));
    t.see('parents', await column(stack, 'parent_resource', 2));
  },
  'resources are filtered': async (t) => {
    const stack = await t.create(
      hot({ secret: random(), good: thing(), bad: thing({ fail: true }, { depends_on: ['secret', 'good'] }) }),
    );
    for (const query of ['type=OS::Heat::RandomString', 'name=good', 'status=FAILED', 'name=good&name=bad'])
      t.see(query, names((await stack.call('GET', `/resources?${query}`)).json.resources));
    t.see('unknown filter', (await stack.call('GET', '/resources?colour=red')).status);
  },
  'events are filtered': async (t) => {
    const stack = await t.create(hot({ a: thing({ value: 'one' }), b: random() }));
    await stack.update(hot({ a: thing({ value: 'two' }), b: random() }));
    const kinds = (rows) =>
      [
        ...new Set(
          rows.map((e) => `${e.resource_name === stack.name ? 'stack' : e.resource_name} ${e.resource_status}`),
        ),
      ].sort();
    for (const query of [
      'resource_name=a',
      'resource_action=UPDATE',
      'resource_action=CREATE&resource_status=COMPLETE',
      'resource_type=OS::Heat::RandomString',
    ])
      t.see(query, kinds(await events(stack, query)));
    t.see('of one resource', kinds((await stack.call('GET', '/resources/b/events')).json.events));
  },
  'events are paged, reversed and gathered from nested stacks': async (t) => {
    const stack = await t.create(hot({ nest: { type: 'child.yaml' } }), withChild());
    const ids = async (query) => (await stack.call('GET', `/events?${query}`)).json.events.map((e) => e.id);
    const all = await ids('sort_dir=asc');
    t.see('limit', `${await ids('sort_dir=asc&limit=2')}` === `${all.slice(0, 2)}`);
    t.see('marker', `${await ids(`sort_dir=asc&marker=${all[1]}`)}` === `${all.slice(2)}`);
    t.see('after the last', await ids(`sort_dir=asc&marker=${all.at(-1)}`));
    t.see('newest first by default', `${await ids('')}` === `${[...all].reverse()}`);
    t.see('leaf at depth 0', names(await events(stack)).includes('leaf'));
    const leaf = (await events(stack, 'nested_depth=1')).find((e) => e.resource_name === 'leaf');
    t.see('leaf links to the root', leaf.links.find((link) => link.rel === 'root_stack').href.endsWith(stack.id));
  },

  // Errors

  'bad create requests are 400': async (t) => {
    const needs = hot({}, {}, { parameters: { n: { type: 'number' } } });
    const post = (body) => t.call('POST', '/stacks', { stack_name: unique(), ...body });
    t.see('no name', (await post({ stack_name: undefined, template: hot({}) })).status);
    t.see('no template', (await post({})).status);
    t.see('bad name', fault(await post({ stack_name: '9 lives', template: hot({}) })));
    t.see('bad property', fault(await post({ template: hot({ a: thing({ colour: 'red' }) }) })));
    t.see('unknown parameter', fault(await post({ template: hot({}), parameters: { n: 1 } })));
    t.see('missing parameter', (await post({ template: needs })).status);
    t.see('bad parameter', fault(await post({ template: needs, parameters: { n: 'many' } })));
  },
  'what does not exist is 404': async (t) => {
    const stack = await t.create(hot({ a: thing() }));
    const reply = await t.call('GET', `/stacks/${unique()}`);
    t.see('body', [
      reply.json.code,
      lacks(reply.json, 'code title explanation error'),
      lacks(reply.json.error, 'type message'),
    ]);
    t.see('stack', fault(reply));
    t.see('wrong id', fault(await t.call('GET', `/stacks/${stack.name}/${randomUUID()}`)));
    t.see('update', fault(await t.call('PUT', `/stacks/${unique()}/${randomUUID()}`, { template: hot({}) })));
    t.see('resource', fault(await stack.call('GET', '/resources/b')));
    t.see('event', (await stack.call('GET', `/resources/a/events/${randomUUID()}`)).status);
  },
};
