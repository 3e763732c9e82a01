// Abandoning a stack and adopting what it leaves.
const hot = (resources, values = {}, more) => ({
  heat_template_version: '2021-04-16',
  resources,
  outputs: Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value }])),
  ...more,
});
const random = (properties = {}) => ({ type: 'OS::Heat::RandomString', properties });
const attr = (...path) => ({ get_attr: path });
const secret = hot({ secret: random() }, { secret: attr('secret', 'value') });

const lacks = (object, names) => names.split(' ').filter((name) => !(name in object));
const pick = (object, names) => Object.fromEntries(names.split(' ').map((name) => [name, object[name]]));
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const idOf = async (stack, name) =>
  (await stack.resources(1)).find((r) => r.resource_name === name).physical_resource_id;

async function abandon(t, stack) {
  const { json } = await stack.call('DELETE', '/abandon');
  await t.until('end of the stack', async () => (await t.call('GET', `/stacks/${stack.name}`)).status === 404);
  return json;
}
const adopt = (t, document, more) => t.create(undefined, { adopt_stack_data: JSON.stringify(document), ...more });

export default {
  'the abandon document': async (t) => {
    const template = hot(
      { secret: { ...random(), metadata: { note: 'kept' } } },
      { secret: attr('secret', 'value') },
      { parameters: { who: { type: 'string' } } },
    );
    const stack = await t.create(template, { parameters: { who: 'ann' }, files: { 'note.txt': 'hello' } });
    const [id, outputs] = [await idOf(stack, 'secret'), await stack.outputs()];
    const document = await abandon(t, stack);
    const entry = document.resources.secret;
    t.see(
      'missing',
      lacks(
        document,
        'id name action status template environment files resources project_id stack_user_project_id tags',
      ),
    );
    t.see('stack', [
      document.id === stack.id,
      document.name === stack.name,
      pick(document, 'action status files template'),
      document.environment.parameters,
    ]);
    t.see('resource', [
      pick(entry, 'name type action status metadata'),
      entry.resource_id === id,
      entry.resource_data.value === outputs.secret,
    ]);
  },
  'adopt keeps ids and generated values, through an update too': async (t) => {
    const first = await t.create(secret);
    const [id, outputs] = [await idOf(first, 'secret'), await first.outputs()];
    const stack = await adopt(t, await abandon(t, first));
    const kept = async () => [(await idOf(stack, 'secret')) === id, same(await stack.outputs(), outputs)];
    t.see('status', [stack.status, (await stack.resources())[0].resource_status]);
    t.see('kept', await kept());
    t.see('update', [await stack.update(secret), await kept()]);
  },
  'a network outlives abandon, and goes with the stack that adopts it': async (t) => {
    const first = await t.create(
      hot({ net: { type: 'OS::Neutron::Net', properties: { name: 'handed over' } } }, { name: attr('net', 'name') }),
    );
    const id = await idOf(first, 'net');
    const stack = await adopt(t, await abandon(t, first));
    t.see('adopted', [stack.status, (await idOf(stack, 'net')) === id, await stack.outputs()]);
    t.see('delete', await stack.delete());
    await t.evaluate(
      hot({ port: { type: 'OS::Neutron::Port', properties: { network: id } } }),
      {},
      'a port on it afterwards',
    );
  },
  'a nested stack is abandoned and adopted with its parent': async (t) => {
    const files = { 'child.yaml': JSON.stringify(secret) };
    const first = await t.create(hot({ nest: { type: 'child.yaml' } }, { secret: attr('nest', 'secret') }), { files });
    const [id, outputs] = [await idOf(first, 'secret'), await first.outputs()];
    const document = await abandon(t, first);
    t.see('inner entry', [
      document.resources.nest.resources.secret.type,
      document.resources.nest.resources.secret.resource_id === id,
    ]);
    const stack = await adopt(t, document, { files });
    t.see('adopted', [stack.status, (await idOf(stack, 'secret')) === id, same(await stack.outputs(), outputs)]);
  },
  'an adopted group keeps its members and grows': async (t) => {
    const template = (count) =>
      hot(
        { group: { type: 'OS::Heat::ResourceGroup', properties: { count, resource_def: random() } } },
        { values: attr('group', 'value') },
      );
    const first = await t.create(template(2));
    const { values } = await first.outputs();
    const stack = await adopt(t, await abandon(t, first));
    t.see('adopted', [stack.status, same((await stack.outputs()).values, values)]);
    t.see('update', await stack.update(template(3)));
    t.see(
      'values kept',
      (await stack.outputs()).values.map((value, index) => value === values[index]),
    );
  },
  'bad adopt data does not succeed': async (t) => {
    t.see('not a document', (await t.start(secret, { adopt_stack_data: 'just words' })).refused);
    const stack = await adopt(t, { template: secret, environment: { parameters: {} }, resources: {} });
    t.see(
      'a resource is missing',
      stack.refused === 400 || stack.status === 'ADOPT_FAILED' ? 'did not succeed' : (stack.status ?? stack.refused),
    );
  },
};
