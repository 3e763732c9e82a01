// Short ways to write templates in tests.

export const hot = (resources = {}, outputs = {}, more = {}) => ({
  heat_template_version: '2021-04-16',
  resources,
  outputs: Object.fromEntries(Object.entries(outputs).map(([key, value]) => [key, { value }])),
  ...more,
});

export const os = (type, properties = {}, more = {}) => ({ type: `OS::${type}`, properties, ...more });
export const thing = (properties = {}, more = {}) => os('Heat::TestResource', properties, more);
export const value = (given, more) => os('Heat::Value', { value: given }, more);
export const group = (count, member, more = {}) => os('Heat::ResourceGroup', { count, resource_def: member }, more);
export const ref = (name) => ({ get_resource: name });
export const attr = (...path) => ({ get_attr: path });
export const param = (name) => ({ get_param: name });

/** A plan's changes as `action path`, with `?` after those that are only possible. */
export const brief = (changes) =>
  changes.map(({ action, path, certain }) => `${action} ${path}${certain ? '' : '?'}`).sort();
