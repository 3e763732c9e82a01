// Groups, chains, scaling policies, hooks and restricted actions.
const hot = (resources, values = {}, more) => ({
  heat_template_version: '2021-04-16',
  resources,
  outputs: Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value }])),
  ...more,
});
const thing = (properties = {}, more) => ({ type: 'OS::Heat::TestResource', properties, ...more });
const attr = (...path) => ({ get_attr: path });
const group = (count, member, properties, more) =>
  hot(
    { group: { type: 'OS::Heat::ResourceGroup', properties: { count, resource_def: member, ...properties }, ...more } },
    { values: attr('group', 'output'), removed: attr('group', 'removed_rsrc_list') },
  );
const policy = (adjustment_type, scaling_adjustment, more) => ({
  type: 'OS::Heat::ScalingPolicy',
  properties: { auto_scaling_group_id: { get_resource: 'group' }, adjustment_type, scaling_adjustment, ...more },
});
const by = (step, more) => policy('change_in_capacity', step, more);
const scalable = (properties, policies = {}, values = {}) =>
  hot(
    {
      group: {
        type: 'OS::Heat::AutoScalingGroup',
        properties: { min_size: 1, max_size: 5, resource: thing(), ...properties },
      },
      ...policies,
    },
    { size: attr('group', 'current_size'), ...values },
  );
/** An environment that puts hooks or restrictions on resources. */
const rules = (resources, files) => ({ environment: { resource_registry: { resources } }, files });

const column = (rows, member) => Object.fromEntries(rows.map((r) => [r.resource_name, r[member]]));
const statuses = async (stack) => column(await stack.resources(), 'resource_status');
const size = async (stack) => (await stack.outputs()).size;

/** The path of the stack that holds the members of a resource. */
async function inner(stack, name = 'group') {
  const { links } = (await stack.call('GET', `/resources/${name}`)).json.resource;
  return links.find((link) => link.rel === 'nested')?.href.replace(/.*(?=\/stacks\/)/, '');
}
const members = async (t, stack) =>
  column((await t.call('GET', `${await inner(stack)}/resources`)).json.resources, 'physical_resource_id');

/** Runs an operation; gives its result and what became of each member's physical id. */
async function effect(t, stack, operation) {
  const before = await members(t, stack);
  const status = await operation();
  const after = await members(t, stack);
  const fate = (name) =>
    !(name in before) ? 'added' : !(name in after) ? 'removed' : before[name] === after[name] ? 'kept' : 'changed';
  return {
    status,
    members: Object.fromEntries(Object.keys({ ...before, ...after }).map((name) => [name, fate(name)])),
  };
}
const updated = (t, stack, template, more) => effect(t, stack, () => stack.update(template, more));
/** The same without names, which a scaling group makes up. */
const nameless = ({ status, members }) => ({ status, members: Object.values(members).sort() });

/** The most members that were busy at once, by the events after `marker`. */
async function widest(t, stack, marker) {
  const { events } = (
    await t.call('GET', `${await inner(stack)}/events?sort_dir=asc${marker ? `&marker=${marker}` : ''}`)
  ).json;
  const names = Object.keys(await members(t, stack));
  const busy = new Set();
  let most = 0;
  for (const { resource_name, resource_status } of events.filter((e) => names.includes(e.resource_name))) {
    busy[resource_status.endsWith('IN_PROGRESS') ? 'add' : 'delete'](resource_name);
    most = Math.max(most, busy.size);
  }
  return most;
}
const newestInnerEvent = async (t, stack) =>
  (await t.call('GET', `${await inner(stack)}/events?sort_dir=asc`)).json.events.at(-1).id;

const signal = (stack, name, body) => stack.call('POST', `/resources/${name}/signal`, body);

/** Waits for the event by which clients learn that a resource has stopped at a hook. */
const paused = (t, stack, name, hook) =>
  t.until(`${hook} on ${name}`, async () =>
    (await stack.call('GET', '/events?nested_depth=1')).json.events.some(
      (e) => e.resource_name === name && e.resource_status_reason?.includes(hook),
    ),
  );
const clear = async (stack, name, hook) => (await signal(stack, name, { unset_hook: hook })).status;
const reached = async (stack, status) =>
  Object.entries(await statuses(stack))
    .filter(([, now]) => now === status)
    .map(([name]) => name)
    .sort();

export default {
  // OS::Heat::ResourceGroup

  'a group grows at the end and shrinks from the end': async (t) => {
    const template = (count) => group(count, thing({ value: 'node-%index%' }));
    const stack = await t.create(template(2));
    t.see('grow', await updated(t, stack, template(3)));
    t.see('values', (await stack.outputs()).values);
    t.see('shrink', await updated(t, stack, template(1)));
  },
  'a group grows from nothing and shrinks to nothing': async (t) => {
    const stack = await t.create(group(0, thing()));
    t.see('empty', [stack.status, (await stack.outputs()).values]);
    for (const count of [1, 0])
      t.see(`to ${count}`, [await stack.update(group(count, thing())), (await stack.outputs()).values]);
  },
  'a new definition updates or replaces every member': async (t) => {
    const stack = await t.create(group(2, thing({ value: 'a%index%' })));
    t.see('in place', await updated(t, stack, group(2, thing({ value: 'b%index%' }))));
    t.see('values', (await stack.outputs()).values);
    t.see('replaced', await updated(t, stack, group(2, thing({ value: 'b%index%', update_replace_value: 'new' }))));
  },
  'a member removed by name leaves a gap for good': async (t) => {
    const template = (count, properties) => group(count, thing({ value: 'node-%index%' }), properties);
    const stack = await t.create(template(3));
    t.see('removal', await updated(t, stack, template(2, { removal_policies: [{ resource_list: ['1'] }] })));
    t.see('growth without the policy', await updated(t, stack, template(3)));
    t.see('outputs', await stack.outputs());
  },
  'a member is removed by its physical id and another takes its place': async (t) => {
    const stack = await t.create(group(2, thing()));
    const removal_policies = [{ resource_list: [(await members(t, stack))[0]] }];
    t.see('update', await updated(t, stack, group(2, thing(), { removal_policies })));
    t.see('removed', (await stack.outputs()).removed);
  },
  'removal_policies_mode update frees a name again': async (t) => {
    const stack = await t.create(group(2, thing()));
    await stack.update(group(1, thing(), { removal_policies: [{ resource_list: ['0'] }] }));
    t.see(
      'update',
      await updated(t, stack, group(2, thing(), { removal_policies: [], removal_policies_mode: 'update' })),
    );
    t.see('removed', (await stack.outputs()).removed);
  },
  'only the unhealthy member of a group is replaced': async (t) => {
    const stack = await t.create(group(2, thing()));
    t.see('code', (await t.call('PATCH', `${await inner(stack)}/resources/1`, { mark_unhealthy: true })).status);
    t.see('update', await updated(t, stack, group(2, thing())));
  },
  'rolling_update changes one member at a time': async (t) => {
    const template = (value) =>
      group(
        3,
        thing({ value, action_wait_secs: { update: 2 } }),
        {},
        { update_policy: { rolling_update: { max_batch_size: 1 } } },
      );
    const stack = await t.create(template('old'));
    const marker = await newestInnerEvent(t, stack);
    t.see('update', await updated(t, stack, template('new')));
    t.see('at once', await widest(t, stack, marker));
    t.see('values', (await stack.outputs()).values);
  },
  'a rolling update stops at the first failure': async (t) => {
    const template = (properties) =>
      group(3, thing(properties), {}, { update_policy: { rolling_update: { max_batch_size: 1 } } });
    const stack = await t.create(template({ value: 'old' }));
    t.see('status', await stack.update(template({ value: 'new', fail: true })));
    t.see(
      'members',
      (await t.call('GET', `${await inner(stack)}/resources`)).json.resources.map((r) => r.resource_status).sort(),
    );
  },
  'batch_create makes a few members at a time': async (t) => {
    const stack = await t.create(
      group(
        3,
        thing({ value: '%index%', action_wait_secs: { create: 3 } }),
        {},
        { update_policy: { batch_create: { max_batch_size: 2 } } },
      ),
    );
    t.see('status', stack.status);
    t.see('within the batch size', (await widest(t, stack)) <= 2);
    t.see('values', (await stack.outputs()).values);
  },

  // OS::Heat::ResourceChain

  'a chain creates its links in order, and grows': async (t) => {
    const template = (length) =>
      hot(
        {
          group: {
            type: 'OS::Heat::ResourceChain',
            properties: {
              resources: Array(length).fill('OS::Heat::TestResource'),
              resource_properties: { value: 'shared' },
            },
          },
        },
        { second: attr('group', 'resource.1.output'), all: attr('group', 'attributes', 'output') },
      );
    const stack = await t.create(template(2));
    t.see(
      'required_by',
      column((await t.call('GET', `${await inner(stack)}/resources`)).json.resources, 'required_by'),
    );
    t.see('update', await updated(t, stack, template(3)));
    t.see('outputs', await stack.outputs());
  },

  // OS::Heat::AutoScalingGroup and OS::Heat::ScalingPolicy

  'a scaling group starts at its desired size and reports on its members': async (t) => {
    const values = {
      list: attr('group', 'outputs_list', 'output'),
      map: attr('group', 'outputs', 'output'),
      refs: attr('group', 'refs'),
      refs_map: attr('group', 'refs_map'),
    };
    const stack = await t.create(scalable({ desired_capacity: 2, resource: thing({ value: 'member' }) }, {}, values));
    const [outputs, ids] = [await stack.outputs(), await members(t, stack)];
    t.see('size', outputs.size);
    t.see('outputs_list', outputs.list);
    t.see(
      'outputs by member name',
      Object.keys(ids).map((name) => outputs.map[name]),
    );
    t.see(
      'refs and refs_map',
      Object.entries(ids).map(([name, id]) => [outputs.refs.includes(id), outputs.refs_map[name] === id]),
    );
  },
  'impossible sizes do not succeed': async (t) => {
    const faults = {
      'min above max': { min_size: 3, max_size: 2 },
      'desired above max': { desired_capacity: 6 },
      negative: { min_size: -1 },
    };
    for (const [label, properties] of Object.entries(faults)) await t.evaluate(scalable(properties), {}, label);
  },
  'a smaller desired_capacity takes the oldest member away': async (t) => {
    const stack = await t.create(scalable({ desired_capacity: 1 }));
    const [first] = Object.keys(await members(t, stack));
    await t.sleep(1100); // Heat knows ages to the second.
    t.see('grow', nameless(await updated(t, stack, scalable({ desired_capacity: 2 }))));
    t.see('shrink', nameless(await updated(t, stack, scalable({ desired_capacity: 1 }))));
    t.see('the first member is left', first in (await members(t, stack)));
  },
  'new bounds resize a scaling group only when they exclude its size': async (t) => {
    const stack = await t.create(scalable({ min_size: 2 }));
    t.see('lower minimum', [await stack.update(scalable({ min_size: 0 })), await size(stack)]);
    t.see('lower maximum', [await stack.update(scalable({ min_size: 0, max_size: 1 })), await size(stack)]);
  },
  'rolling_updates replaces the members of a scaling group in batches': async (t) => {
    const template = (version) =>
      scalable(
        {
          desired_capacity: 2,
          resource: thing({ value: version, update_replace_value: version }),
          rolling_updates: { max_batch_size: 1, min_in_service: 1 },
        },
        {},
        { list: attr('group', 'outputs_list', 'output') },
      );
    const stack = await t.create(template('v1'));
    const before = Object.values(await members(t, stack));
    t.see('status', await stack.update(template('v2')));
    t.see('survivors', Object.values(await members(t, stack)).filter((id) => before.includes(id)).length);
    t.see('outputs', await stack.outputs());
  },
  'signal_url names the signal call, which only some resources take': async (t) => {
    const stack = await t.create(
      scalable({ min_size: 0 }, { up: by(1), deaf: thing() }, { url: attr('up', 'signal_url') }),
    );
    t.see('url', decodeURIComponent((await stack.outputs()).url).endsWith(`${stack.path}/resources/up/signal`));
    t.see('a resource that takes none', (await signal(stack, 'deaf')).status);
    t.see('no such resource', (await signal(stack, 'other')).status);
    await stack.act('POST', '/actions', { suspend: null });
    t.see('while suspended', (await signal(stack, 'up')).status);
  },

  // Hooks and restricted actions

  'pre-create and post-create hooks hold a create': async (t) => {
    const template = hot({ a: thing(), b: thing({}, { depends_on: 'a' }), c: thing({}, { depends_on: 'b' }) });
    const stack = await t.start(template, rules({ b: { hooks: ['pre-create', 'post-create'] } }));
    await paused(t, stack, 'b', 'pre-create');
    t.see('before b', [(await stack.show()).stack_status, await reached(stack, 'CREATE_COMPLETE')]);
    t.see('a hook that is not set', await clear(stack, 'b', 'pre-update'));
    t.see('not a hook', await clear(stack, 'b', 'sideways'));
    t.see('clear', await clear(stack, 'b', 'pre-create'));
    await paused(t, stack, 'b', 'post-create');
    const ids = column(await stack.resources(), 'physical_resource_id');
    t.see('after b', [(await stack.show()).stack_status, Boolean(ids.b), Boolean(ids.c)]);
    await clear(stack, 'b', 'post-create');
    t.see('status', await stack.settle());
  },
  'pre-update and post-update hooks hold an update': async (t) => {
    const template = (value) => hot({ a: thing({ value }) });
    const value = async () => (await stack.call('GET', '/resources/a')).json.resource.attributes.output;
    const stack = await t.create(template('old'));
    await stack.call('PUT', '', {
      template: template('new'),
      ...rules({ a: { hooks: ['pre-update', 'post-update'] } }),
    });
    for (const hook of ['pre-update', 'post-update']) {
      await paused(t, stack, 'a', hook);
      t.see(hook, [(await stack.show()).stack_status, await value(), await clear(stack, 'a', hook)]);
    }
    t.see('status', await stack.settle());
  },
  'a pre-delete hook holds a delete': async (t) => {
    const stack = await t.create(
      hot({ a: thing(), b: thing({}, { depends_on: 'a' }) }),
      rules({ b: { hooks: 'pre-delete' } }),
    );
    await stack.call('DELETE', '');
    await paused(t, stack, 'b', 'pre-delete');
    t.see('held', [(await stack.show()).stack_status, (await statuses(stack)).a]);
    t.see('clear', await clear(stack, 'b', 'pre-delete'));
    t.see('status', await stack.settle());
  },
  'a wildcard puts a hook on each resource that matches': async (t) => {
    const stack = await t.start(
      hot({ web_1: thing(), web_2: thing(), db: thing() }),
      rules({ 'web_*': { hooks: 'pre-create' } }),
    );
    for (const name of ['web_1', 'web_2']) await paused(t, stack, name, 'pre-create');
    await clear(stack, 'web_2', 'pre-create');
    await t.until('two resources', async () => (await reached(stack, 'CREATE_COMPLETE')).length >= 2);
    t.see('created', await reached(stack, 'CREATE_COMPLETE'));
    await clear(stack, 'web_1', 'pre-create');
    t.see('status', await stack.settle());
  },
  'a hook reaches into a nested stack': async (t) => {
    const stack = await t.start(
      hot({ nest: { type: 'child.yaml' } }),
      rules({ nest: { leaf: { hooks: 'pre-create' } } }, { 'child.yaml': JSON.stringify(hot({ leaf: thing() })) }),
    );
    await paused(t, stack, 'leaf', 'pre-create');
    t.see('held', await statuses(stack));
    const path = await t.until('nested stack', () => inner(stack, 'nest'));
    t.see('clear', (await t.call('POST', `${path}/resources/leaf/signal`, { unset_hook: 'pre-create' })).status);
    t.see('status', await stack.settle());
  },
  'restricted_actions forbids a replacement and allows an update': async (t) => {
    const template = (properties) =>
      hot({ a: thing(properties) }, { id: { get_resource: 'a' }, value: attr('a', 'output') });
    const restricted = rules({ a: { restricted_actions: 'replace' } });
    const stack = await t.create(template({ value: 'one' }), restricted);
    const { id } = await stack.outputs();
    t.see('update', await stack.update(template({ value: 'two' }), restricted));
    t.see(
      'replacement succeeded',
      (await stack.update(template({ value: 'two', update_replace_value: 'x' }), restricted)) === 'UPDATE_COMPLETE',
    );
    t.see('id kept', column(await stack.resources(), 'physical_resource_id').a === id);
  },
  'restricted_actions forbids an update until it is lifted': async (t) => {
    const template = (value) => hot({ a: thing({ value }) }, { value: attr('a', 'output') });
    const restricted = rules({ a: { restricted_actions: ['update', 'replace'] } });
    const stack = await t.create(template('one'), restricted);
    t.see('no change', await stack.update(template('one'), restricted));
    t.see('change succeeded', (await stack.update(template('two'), restricted)) === 'UPDATE_COMPLETE');
    t.see('value', (await stack.call('GET', '/resources/a')).json.resource.attributes.output);
    t.see('lifted', [await stack.update(template('two')), await stack.outputs()]);
  },
};
