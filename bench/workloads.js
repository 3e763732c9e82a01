// Stacks that need no cloud, so that every second measured is the engine's own.
// Each takes a size and a revision; a new revision changes the value of exactly one leaf.

const value = (v) => ({ type: 'OS::Heat::Value', properties: { value: v } });
const attr = (name) => ({ get_attr: [name, 'value'] });
const hot = (sections) => ({ heat_template_version: '2018-08-31', ...sections });
const named = (n, make) => Object.fromEntries(Array.from({ length: n }, (_, i) => [`r${i}`, make(i)]));

/** `size` independent resources. */
function wide(size, revision) {
  const resources = named(size, (i) => value(i === size - 1 ? `rev${revision}` : `v${i}`));
  return { template: hot({ resources, outputs: { last: { value: attr(`r${size - 1}`) } } }), expect: `rev${revision}` };
}

/** `size` resources, each reading the one before it. */
function chain(size, revision) {
  const link = (i) =>
    i === size - 1 ? { list_join: ['-', [attr(`r${i - 1}`), `rev${revision}`]] } : attr(`r${i - 1}`);
  const resources = named(size, (i) => value(i === 0 ? 'first' : link(i)));
  return {
    template: hot({ resources, outputs: { last: { value: attr(`r${size - 1}`) } } }),
    expect: `first-rev${revision}`,
  };
}

/** A group of `size / 5` provider templates with five chained resources each. */
function nested(size, revision) {
  const count = size / 5;
  const member = hot({
    parameters: { label: { type: 'string' } },
    resources: named(5, (i) => value(i === 0 ? { get_param: 'label' } : attr(`r${i - 1}`))),
    outputs: { label: { value: attr('r4') } },
  });
  const group = {
    type: 'OS::Heat::ResourceGroup',
    properties: { count, resource_def: { type: 'member.yaml', properties: { label: 'm%index%' } } },
  };
  const leaf = value({ list_join: ['-', [{ get_attr: ['group', `resource.${count - 1}.label`] }, `rev${revision}`]] });
  return {
    template: hot({ resources: { group, leaf }, outputs: { last: { value: attr('leaf') } } }),
    files: { 'member.yaml': JSON.stringify(member) },
    expect: `m${count - 1}-rev${revision}`,
  };
}

export const workloads = { wide, chain, nested };
