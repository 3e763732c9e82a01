// Scaling by signal, and pre-signed URLs.
const hot = (resources, values = {}, more) => ({
  heat_template_version: '2021-04-16',
  resources,
  outputs: Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value }])),
  ...more,
});
const thing = (properties = {}, more) => ({ type: 'OS::Heat::TestResource', properties, ...more });
const attr = (...path) => ({ get_attr: path });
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
const heat = (type, properties = {}) => ({ type: `OS::Heat::${type}`, properties });
const ref = (name) => ({ get_resource: name });

const column = (rows, member) => Object.fromEntries(rows.map((r) => [r.resource_name, r[member]]));
const size = async (stack) => (await stack.outputs()).size;
const resource = async (stack, name) => (await stack.call('GET', `/resources/${name}`)).json.resource;
const reaches = (t, stack, name, status) =>
  t.until(`${name} in ${status}`, async () => column(await stack.resources(), 'resource_status')[name] === status);

/** The path of the stack that holds the members of a resource. */
async function inner(stack, name = 'group') {
  const { links } = (await stack.call('GET', `/resources/${name}`)).json.resource;
  return links.find((link) => link.rel === 'nested')?.href.replace(/.*(?=\/stacks\/)/, '');
}
const members = async (t, stack) =>
  column((await t.call('GET', `${await inner(stack)}/resources`)).json.resources, 'physical_resource_id');

const signal = (stack, name, body) => stack.call('POST', `/resources/${name}/signal`, body);
const send = (method, url, body) =>
  fetch(url, { method, body: JSON.stringify(body), headers: body && { 'content-type': 'application/json' } });

/** Sends a signal that should resize the group, and gives the size once the group is at rest. */
async function resized(t, stack, trigger) {
  const [before, path] = [await size(stack), await inner(stack)];
  await trigger();
  await t.until('new size', async () => (await size(stack)) !== before);
  await t.until('group at rest', async () =>
    (await t.call('GET', `${path}?resolve_outputs=false`)).json.stack.stack_status.endsWith('COMPLETE'),
  );
  // Heat drops signals until it has cleared this flag.
  await t.until(
    'end of scaling',
    async () => !(await stack.call('GET', '/resources/group/metadata')).json.metadata?.scaling_in_progress,
  );
  await stack.settle();
  return size(stack);
}
const scale = (t, stack, name) => resized(t, stack, () => signal(stack, name));
/** Sends a signal that should do nothing, and gives the size a little later. */
const ignored = (t, stack, name) =>
  signal(stack, name)
    .then(() => t.sleep(4000))
    .then(() => size(stack));

/** Starts a stack that waits on an AWS handle, and gives the handle's URL with it. */
async function awsWait(t) {
  const wait = {
    type: 'AWS::CloudFormation::WaitCondition',
    properties: { Handle: ref('handle'), Timeout: 600 },
    depends_on: 'url',
  };
  const stack = await t.start(
    hot(
      {
        handle: { type: 'AWS::CloudFormation::WaitConditionHandle' },
        url: heat('Value', { value: ref('handle') }),
        wait,
      },
      { data: attr('wait', 'Data') },
    ),
  );
  await reaches(t, stack, 'wait', 'CREATE_IN_PROGRESS');
  return [stack, (await resource(stack, 'url')).attributes.value];
}

export default {
  'change_in_capacity adds members, and takes the oldest away': async (t) => {
    const stack = await t.create(
      scalable({}, { up: by(1), down: by(-1) }, { list: attr('group', 'outputs_list', 'output') }),
    );
    const [first] = Object.keys(await members(t, stack));
    await t.sleep(1100); // Heat knows ages to the second.
    t.see('up', await scale(t, stack, 'up'));
    t.see('outputs follow', await stack.outputs());
    t.see('down', await scale(t, stack, 'down'));
    t.see('the first member is left', first in (await members(t, stack)));
  },
  'exact_capacity sets the size': async (t) => {
    const stack = await t.create(
      scalable({ min_size: 0 }, { two: policy('exact_capacity', 2), none: policy('exact_capacity', 0) }),
    );
    t.see('sizes', [await size(stack), await scale(t, stack, 'two'), await scale(t, stack, 'none')]);
  },
  'a percentage moves by at least one, and otherwise rounds towards zero': async (t) => {
    const stack = await t.create(
      scalable(
        { desired_capacity: 2 },
        { little: policy('percent_change_in_capacity', 10), half: policy('percent_change_in_capacity', -50) },
      ),
    );
    t.see('sizes', [await scale(t, stack, 'little'), await scale(t, stack, 'half')]);
  },
  'min_adjustment_step enlarges a small percentage': async (t) => {
    const stack = await t.create(
      scalable({}, { up: policy('percent_change_in_capacity', 10, { min_adjustment_step: 2 }) }),
    );
    t.see('size', await scale(t, stack, 'up'));
  },
  'scaling stops at the bounds': async (t) => {
    const stack = await t.create(scalable({ max_size: 2 }, { up: by(10), down: by(-10) }));
    t.see('sizes', [await scale(t, stack, 'up'), await ignored(t, stack, 'up'), await scale(t, stack, 'down')]);
  },
  'a signal during the cooldown does nothing': async (t) => {
    const stack = await t.create(scalable({}, { up: by(1, { cooldown: 600 }) }));
    t.see('sizes', [await scale(t, stack, 'up'), await ignored(t, stack, 'up')]);
  },
  'an update keeps the scaled size unless the bounds exclude it': async (t) => {
    const template = (max_size) => scalable({ max_size }, { up: by(2) });
    const stack = await t.create(template(5));
    await scale(t, stack, 'up');
    t.see('wider', [await stack.update(template(6)), await size(stack)]);
    t.see('narrower', [await stack.update(template(2)), await size(stack)]);
  },
  'alarm_url scales with no token, with or without a body': async (t) => {
    const stack = await t.create(scalable({}, { up: by(1) }, { url: attr('up', 'alarm_url') }));
    const { url } = await stack.outputs();
    const alarm = { alarm_name: 'busy', previous: 'ok', current: 'alarm', reason: 'load is high' };
    for (const [label, body] of [
      ['bare', undefined],
      ['alarm', alarm],
    ])
      t.see(label, await resized(t, stack, async () => t.see(`${label} code`, (await send('POST', url, body)).status)));
  },
  'alarm_url takes its own signature and refuses a changed one': async (t) => {
    const stack = await t.create(scalable({ max_size: 1 }, { up: by(1) }, { url: attr('up', 'alarm_url') }));
    const url = new URL((await stack.outputs()).url);
    t.see('as given', (await send('POST', url)).status);
    url.searchParams.set('Signature', [...url.searchParams.get('Signature')].reverse().join(''));
    t.see('changed is refused', [401, 403].includes((await send('POST', url)).status));
  },
  'an AWS handle is a pre-signed URL': async (t) => {
    const [stack, url] = await awsWait(t);
    t.see(
      'code',
      (await send('PUT', url, { Status: 'SUCCESS', Reason: 'done', UniqueId: 'web', Data: 'by url' })).status,
    );
    t.see('status', await stack.settle());
    t.see('data', JSON.parse((await stack.outputs()).data));
  },
  'a CFN_SIGNAL handle gives a pre-signed URL': async (t) => {
    const stack = await t.start(
      hot(
        {
          handle: heat('WaitConditionHandle', { signal_transport: 'CFN_SIGNAL' }),
          wait: heat('WaitCondition', { handle: ref('handle'), timeout: 600 }),
        },
        { data: attr('wait', 'data') },
      ),
    );
    await reaches(t, stack, 'wait', 'CREATE_IN_PROGRESS');
    const { alarm_url } = JSON.parse((await resource(stack, 'handle')).attributes.signal);
    t.see('code', (await send('PUT', alarm_url, { id: 'x', data: 'by url' })).status);
    t.see('status', await stack.settle());
    t.see('data', JSON.parse((await stack.outputs()).data));
  },
  'a deployment is answered at its deploy_signal_id': async (t) => {
    const deploy = heat('SoftwareDeployment', { config: ref('config'), server: ref('server') });
    const stack = await t.start(
      hot(
        { server: heat('DeployedServer'), config: heat('SoftwareConfig', { config: 'true' }), deploy },
        { stdout: attr('deploy', 'deploy_stdout') },
      ),
    );
    await t.until('deployment', async () => column(await stack.resources(), 'physical_resource_id').deploy);
    const work = await t.until(
      'work',
      async () => (await stack.call('GET', '/resources/server/metadata')).json.metadata.deployments?.[0],
    );
    const values = Object.fromEntries(work.inputs.map((input) => [input.name, input.value]));
    t.see(
      'code',
      (
        await send(values.deploy_signal_verb, values.deploy_signal_id, {
          deploy_stdout: 'by url',
          deploy_status_code: 0,
        })
      ).status,
    );
    t.see('status', await stack.settle());
    t.see('outputs', await stack.outputs());
  },
};
