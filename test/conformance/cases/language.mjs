// The template language: YAML, versions, parameters, functions, conditions, yaql, CloudFormation style and groups.
// These cases only create, show and delete stacks. A case named "refuses: …" holds exactly one fault.

const mapValues = (map, change) =>
  Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value, key)]));
const version = (name) => ({ heat_template_version: name });

/** A HOT template with these output values; `rest` adds sections or names another version. */
const hot = (outputs, rest) => ({
  ...version('2021-04-16'),
  outputs: mapValues(outputs, (value) => ({ value })),
  ...rest,
});
const cfn = (outputs, rest) => ({
  AWSTemplateFormatVersion: '2010-09-09',
  Outputs: mapValues(outputs, (Value) => ({ Value })),
  ...rest,
});

const param = (name, ...path) => ({ get_param: path.length ? [name, ...path] : name });
const attr = (...path) => ({ get_attr: path });
const replace = (template, params) => ({ str_replace: { template, params } });
const repeat = (for_each, template, more) => ({ repeat: { for_each, template, ...more } });
const yaql = (expression, data) => ({ yaql: { expression, data } });
/** A value as JSON text, which keeps 1 and 1.0 apart. */
const exact = (value) => replace('X', { X: [value] });

const typed = (type, fallback, ...constraints) => ({
  type,
  default: fallback,
  ...(constraints.length && { constraints }),
});
const holds = (value, type) => ({ type: 'OS::Heat::Value', properties: { value, type } });
const none = (more) => ({ type: 'OS::Heat::None', ...more });
const group = (count, resource_def, more) => ({
  type: 'OS::Heat::ResourceGroup',
  properties: { count, resource_def, ...more },
});

// Each of these makes a whole case.
const runs = (template, request) => (t) => t.evaluate(template, request);
const gives = (outputs, rest, request) => runs(hot(outputs, rest), request);
const one = (value, rest, request) => gives({ value }, rest, request);
const yaml = (body, request) => runs(`heat_template_version: 2021-04-16${body}`, request);
/** Shows how each of these unquoted YAML words is read. */
const words = (...list) =>
  yaml(
    `\noutputs:${list
      .map(
        (word) => `
  ${JSON.stringify(word)}:
    value:
      str_replace:
        template: X
        params:
          X:
            - ${word}`,
      )
      .join('')}\n`,
  );
/** Gives each value to its own parameter with this definition, and shows what the template gets. */
const takes = (definition, ...values) => {
  const parameters = Object.fromEntries(values.map((value, i) => [`p${i}`, value]));
  return gives(
    mapValues(parameters, (_, name) => exact(param(name))),
    { parameters: mapValues(parameters, () => definition) },
    { parameters },
  );
};
const limited = (type, ...constraints) => ({ type, constraints });
const custom = (name) => limited('string', { custom_constraint: name });
/** Shows each yaql expression's value for this data. */
const queries = (data, ...list) =>
  gives(Object.fromEntries(list.map((expression) => [expression, yaql(expression, data)])));
const sums = (...list) =>
  gives(Object.fromEntries(list.map((expression) => [expression, exact(yaql(expression, {}))])));
/** Shows whether each condition holds. */
const decides = (conditions, rest, request) =>
  gives(
    mapValues(conditions, (_, name) => ({ if: [name, true, false] })),
    { conditions, ...rest },
    request,
  );

const LIST = 'comma_delimited_list';
const site = {
  parameters: {
    site: typed('json', {
      name: 'north',
      nets: [{ cidr: '10.1.0.0/24' }, { cidr: '10.2.0.0/24' }],
      ports: { 80: 'http' },
      spare: null,
    }),
  },
};
const stage = { parameters: { stage: typed('string', 'prod') } };
const flags = { conditions: { yes: true, no: false } };
const hosts = [
  { name: 'web1', role: 'web', cpus: 2, tags: ['edge', 'tls'] },
  { name: 'db1', role: 'db', cpus: 8, tags: [] },
  { name: 'web2', role: 'web', cpus: 4, tags: ['edge'] },
  { name: 'cache1', role: 'cache', cpus: 2, tags: ['mem'] },
];

/** One call of each function that came after the first version. Where a version lacks one, the call is plain data. */
const laterFunctions = {
  digest: { digest: ['md5', 'a'] },
  repeat: repeat({ N: ['1'] }, 'nN'),
  str_split: { str_split: [',', 'a,b'] },
  map_merge: { map_merge: [{ a: 1 }, { b: 2 }] },
  map_replace: { map_replace: [{ a: 1 }, { keys: { a: 'b' } }] },
  yaql: yaql('$.data + 1', 1),
  if: { if: [true, 'a', 'b'] },
  filter: { filter: [['a'], ['a', 'b']] },
  str_replace_strict: { str_replace_strict: { template: 'a', params: { a: 'b' } } },
  str_replace_vstrict: { str_replace_vstrict: { template: 'a', params: { a: 'b' } } },
  make_url: { make_url: { scheme: 'http', host: 'a.example' } },
  list_concat: { list_concat: [['a'], ['b']] },
  list_concat_unique: { list_concat_unique: [['a'], ['a']] },
  contains: { contains: ['a', ['a']] },
};
const functionsOf =
  (...names) =>
  async (t) => {
    for (const name of names) await t.evaluate(hot(laterFunctions, version(name)), {}, name);
  };

/** Sees what `describe` makes of a random string. */
const random = (properties, describe) => async (t) => {
  const stack = await t.create(
    hot({ text: attr('r', 'value') }, { resources: { r: { type: 'OS::Heat::RandomString', properties } } }),
  );
  t.see('status', stack.status);
  t.see('string', describe((await stack.outputs()).text));
};
const count = (text, pattern) => text.match(pattern)?.length ?? 0;

export default {
  // YAML
  'yaml: booleans of YAML 1.1': words('yes', 'No', 'ON', 'off', 'True', 'FALSE'),
  'yaml: words that only look like booleans': words('y', 'n', 'Y', 'yEs', 'tRUE', 'enabled'),
  'yaml: nulls': words('~', 'null', 'Null', 'NULL', 'None', 'nil'),
  'yaml: octal, hexadecimal and binary integers': words('0644', '-017', '0x1F', '0b101', '00', '+12', '1_000'),
  'yaml: words that only look like integers': words('089', '0o17', '0X1F', '1,000', '0x', '12a', '_1'),
  'yaml: base-60 numbers': words('22:22', '1:00:00', '-1:30', '12:34:56:00:11:22', '1:30.5'),
  'yaml: colons that make no number': words(
    '80:80',
    '8080:80',
    '0:30',
    'fa:16:3e:00:00:01',
    '02:42:10:11:12:13',
    'fe80::1',
  ),
  'yaml: floats': words('1.0', '1.10', '.5', '-0.25', '3.', '1.0e+3', '1.5e-2', '1_0.5'),
  'yaml: words that only look like floats': words('1e3', '1.0e3', '1e+3', '1.2.3', '10.0.0.1', '.'),
  'yaml: very large and very small floats': words(
    '1.0e+15',
    '1.0e+16',
    '1.5e+22',
    '0.0001',
    '0.00001',
    '0.30000000000000004',
  ),
  'yaml: integers beyond 53 bits': words('9007199254740993', '-9223372036854775807', '18446744073709551615'),
  'yaml: dates and times stay text': words(
    '2016-10-14',
    '2001-12-14T21:59:43Z',
    '2001-12-14 21:59:43.10 -5',
    '2016-1-2',
  ),
  'yaml: quotes and standard tags': words(
    '"yes"',
    "'0644'",
    '!!str 12',
    '!!int "12"',
    '!!float 3',
    "'it''s'",
    '"a\\tb\\x41\\u0042"',
  ),
  'yaml: punctuation in plain text': words('a#b', 'a #b', 'http://a.example:80/?q=1', 'a,b', '-a', '$HOME', 'a "b"'),
  'yaml: keys that are not strings': yaml(`
outputs:
  keys: {value: {on: a, no: b, 80: c, 0x10: d, 1.5: e}}
`),
  'yaml: the last of two equal keys wins': yaml(`
parameters:
  size: {type: string, default: small}
  size: {type: number, default: 2}
outputs:
  map: {value: {a: 1, b: 2, a: 3}}
  size: {value: never}
  size: {value: {get_param: size}}
`),
  'yaml: anchors and aliases': yaml(
    `
parameters:
  first: &definition {type: string, default: &word same}
  second: *definition
outputs:
  call: {value: &call {get_param: second}}
  again: {value: [*call, *call, *word]}
`,
    { parameters: { second: 'other' } },
  ),
  'yaml: merge keys': yaml(`
outputs:
  base: {value: &base {a: 1, b: {x: 1}}}
  more: {value: &more {a: 2, c: 2}}
  own key wins: {value: {b: {y: 2}, <<: *base}}
  first of a list wins: {value: {<<: [*more, *base], d: 3}}
`),
  'yaml: literal blocks': yaml(`
outputs:
  clip:
    value: |
      #!/bin/sh
        echo "a: b" # kept

  strip:
    value: |-
      one
      two
  keep:
    value: |+
      one

  indented:
    value: |2
        deep
      shallow
`),
  'yaml: folded blocks and text over several lines': yaml(`
outputs:
  folded:
    value: >
      one
      two

      three
        indented
      four
  plain:
    value: one
      two
  quoted:
    value: "one \\
      two

      three"
`),
  'yaml: text outside ASCII': yaml(`
description: Größe
parameters:
  größe: {type: string, default: naïve 日本語}
outputs:
  résumé: {value: {get_param: größe}}
  escaped: {value: "\\u00e9\\U0001F600"}
  as json: {value: {str_replace: {template: X, params: {X: {é: 日😀}}}}}
`),
  'yaml: CRLF line ends, a byte order mark and document markers': runs(
    '\uFEFF---\r\nheat_template_version: 2018-08-31\r\noutputs:\r\n  a:\r\n    value: |\r\n      one\r\n      two\r\n...\r\n',
  ),
  'yaml: loose flow style': yaml(`
outputs:
  dash:
    value: {list_join: [-, [a, b, ]]}
  runs on:
    value: [one,
    two]
  no value:
    value: {a, b: }
`),
  'yaml: sections that are present but empty': yaml(`
description:
parameters:
resources:
outputs:
  a: {value: 1}
`),
  'yaml: JSON text is read as JSON': runs(
    '{\n\t"heat_template_version": "2018-08-31",\n\t"outputs": {"a": {"value": {"str_replace": {"template": "X", "params": {"X": [1e3, 1.0, 2, "\\ud83d\\ude00", "a\\/b"]}}}}}\n}',
  ),
  'refuses: yaml: a tab as indentation': yaml('\noutputs:\n\ta: {value: 1}\n'),
  'refuses: yaml: an alias with no anchor': yaml('\noutputs:\n  a: {value: *nowhere}\n'),

  // Versions and sections
  'version: functions of 2013-05-23 and 2014-10-16': functionsOf('2013-05-23', '2014-10-16'),
  'version: functions of 2015-04-30': functionsOf('2015-04-30'),
  'version: functions of 2015-10-15': functionsOf('2015-10-15'),
  'version: functions of 2016-04-08': functionsOf('2016-04-08'),
  'version: functions of newton': functionsOf('2016-10-14', 'newton'),
  'version: functions of ocata': functionsOf('2017-02-24', 'ocata'),
  'version: functions of pike': functionsOf('2017-09-01', 'pike'),
  'version: functions of queens, rocky and wallaby': functionsOf(
    '2018-03-02',
    'queens',
    '2018-08-31',
    'rocky',
    '2021-04-16',
    'wallaby',
  ),
  'version: 2013-05-23 has CloudFormation functions': gives(
    {
      ref: { Ref: 'stage' },
      join: { 'Fn::Join': ['-', ['a', param('stage')]] },
      split: { 'Fn::Split': [',', 'a,b'] },
      select: { 'Fn::Select': [1, ['a', 'b']] },
      replace: { 'Fn::Replace': [{ $a: 'b' }, '$a!'] },
      base64: { 'Fn::Base64': 'text' },
    },
    { ...version('2013-05-23'), ...stage },
  ),
  'version: Fn::Select lasts until 2015-04-30': one(
    { 'Fn::Select': ['name', param('site')] },
    { ...version('2015-04-30'), ...site },
  ),
  'version: a map with a second key is not a call': gives(
    { two: { get_param: 'stage', other: param('stage') }, unknown: { get_parm: 'stage' } },
    stage,
  ),
  'version: a template with nothing else': runs(version('2013-05-23')),
  'refuses: version: none given': runs({ outputs: { a: { value: 1 } } }),
  'refuses: version: an unknown one': one(1, version('2015-01-01')),
  'refuses: version: Fn::Join in 2014-10-16': one({ 'Fn::Join': ['-', ['a', 'b']] }, version('2014-10-16')),
  'refuses: version: Fn::Select in 2015-10-15': one({ 'Fn::Select': [0, ['a']] }, version('2015-10-15')),
  'refuses: version: conditions in 2016-04-08': one(1, { ...version('2016-04-08'), ...flags }),
  'refuses: version: a map in str_replace in 2015-04-30': one(replace('X', { X: { a: 1 } }), version('2015-04-30')),
  'refuses: version: two-argument if in rocky': one([{ if: [true, 'a'] }], version('rocky')),
  'refuses: version: modulo in newton': one(1, {
    ...version('newton'),
    parameters: { n: typed('number', 4, { modulo: { step: 2, offset: 0 } }) },
  }),
  'refuses: section: an unknown one': one(1, { resource: {} }),
  'refuses: section: an unknown key in a resource': one(1, { resources: { r: none({ propertes: {} }) } }),

  // Parameters
  'parameter: defaults of each type': gives(
    { all: exact(['s', 'n', 'b', 'l', 'j'].map((name) => param(name))) },
    {
      parameters: {
        s: typed('string', 'text'),
        n: typed('number', 1.5),
        b: typed('boolean', true),
        l: typed(LIST, ['a', 'b']),
        j: typed('json', { a: [1] }),
      },
    },
  ),
  'parameter: empty and zero defaults count as defaults': gives(
    { all: ['s', 'n', 'b', 'l', 'j'].map((name) => param(name)) },
    {
      parameters: {
        s: typed('string', ''),
        n: typed('number', 0),
        b: typed('boolean', false),
        l: typed(LIST, []),
        j: typed('json', {}),
      },
    },
  ),
  'parameter: defaults are converted to the type': yaml(`
parameters:
  a: {type: string, default: 8080}
  b: {type: string, default: yes}
  c: {type: string, default: 1.10}
  d: {type: number, default: "12"}
  e: {type: boolean, default: "off"}
  f: {type: comma_delimited_list, default: "x,y"}
  g: {type: json, default: '{"k": [1]}'}
outputs:
  all: {value: [get_param: a, get_param: b, get_param: c, get_param: d, get_param: e, get_param: f, get_param: g]}
`),
  'parameter: a default is data, never a call': one(param('j'), {
    parameters: { ...stage.parameters, j: typed('json', { get_param: 'stage' }) },
  }),
  'parameter: string values': takes({ type: 'string' }, 'text', '', ' padded ', 5, 1.5, true, false, '007'),
  'parameter: number values': takes(
    { type: 'number' },
    3,
    '3',
    '2.0',
    '-0.5',
    '1e3',
    '007',
    ' 4 ',
    0,
    '9007199254740993',
  ),
  'parameter: boolean values that are true': takes({ type: 'boolean' }, true, 't', 'TRUE', 'on', 'y', 'Yes', '1', 1),
  'parameter: boolean values that are false': takes(
    { type: 'boolean', default: true },
    false,
    'f',
    'False',
    'OFF',
    'n',
    'no',
    '0',
    0,
  ),
  'parameter: lists from text': takes({ type: LIST }, 'a,b', 'a, b', 'one', '', 'a,,b,', '1,2'),
  'parameter: lists from lists': takes({ type: LIST }, ['a,b', 'c'], [1, 2.5], [true], []),
  'parameter: json from values': takes({ type: 'json' }, { a: { b: [1, null] } }, [{ port: 80 }], {}, []),
  'parameter: json from text': takes({ type: 'json' }, '{"a": 1.0, "b": 1}', '[1, "two"]', '{}', '"text"', '5'),
  'parameter: request, then environment, then parameter_defaults, then default': gives(
    { all: ['a', 'b', 'c', 'd'].map((name) => param(name)) },
    {
      parameters: mapValues({ a: 0, b: 0, c: 0, d: 0 }, () => typed('string', 'template')),
    },
    {
      parameters: { a: 'request' },
      environment: {
        parameters: { a: 'environment', b: 'environment' },
        parameter_defaults: { a: 'defaults', b: 'defaults', c: 'defaults', unused: 'fine' },
      },
    },
  ),
  'parameter: label, description, immutable and tags change no value': takes(
    { type: 'string', label: 'A', description: 'B', immutable: true, tags: ['c'] },
    'x',
  ),
  'parameter: a hidden one is masked in the stack and plain in an output': async (t) => {
    const stack = await t.create(
      hot({ secret: param('secret') }, { parameters: { secret: { type: 'string', hidden: true } } }),
      { parameters: { secret: 'hunter2' } },
    );
    t.see('parameter', (await stack.show()).parameters.secret);
    t.see('outputs', await stack.outputs());
  },
  'parameter: the stack shows values as text': async (t) => {
    const parameters = {
      s: typed('string', 'a'),
      n: typed('number', 2),
      b: typed('boolean', true),
      l: typed(LIST, ['a', 'b']),
      j: typed('json', { a: [1, 'x'] }),
    };
    const shown = (await (await t.create(hot({}, { parameters }))).show()).parameters;
    t.see(
      'parameters',
      mapValues(parameters, (_, name) => shown[name]),
    );
  },
  'parameter: pseudo parameters': async (t) => {
    const stack = await t.create(
      hot({ id: param('OS::stack_id'), name: param('OS::stack_name'), project: param('OS::project_id') }),
    );
    const { id, name, project } = await stack.outputs();
    t.see('right', {
      id: id === stack.id,
      name: name === stack.name,
      project: typeof project === 'string' && project !== '',
    });
  },
  'parameter: groups': one(param('b'), {
    parameters: { a: typed('string', '1'), b: typed('string', '2'), loose: typed('string', '3') },
    parameter_groups: [{ label: 'First', description: 'One', parameters: ['a'] }, { parameters: ['b'] }],
  }),
  'refuses: parameter: no value and no default': one(1, { parameters: { p: { type: 'string' } } }),
  'refuses: parameter: a value for one that is not declared': one(1, stage, { parameters: { stag: 'x' } }),
  'refuses: parameter: an unknown type': takes({ type: 'text' }, 'x'),
  'refuses: parameter: text as a number': takes({ type: 'number' }, '12abc'),
  'refuses: parameter: a word that is no boolean': takes({ type: 'boolean' }, 'maybe'),
  'refuses: parameter: broken json': takes({ type: 'json' }, '{"a": '),
  'refuses: parameter: a group names an unknown one': one(1, {
    ...stage,
    parameter_groups: [{ label: 'A', parameters: ['stage', 'nope'] }],
  }),

  // Constraints
  'constraint: length includes its bounds and counts characters': takes(
    limited('string', { length: { min: 2, max: 3 } }),
    'ab',
    'abc',
    '😀😀😀',
  ),
  'constraint: length of a list counts items': takes(limited(LIST, { length: { max: 2 } }), 'first,second', '', [
    'a,b,c',
  ]),
  'constraint: length of json counts members': takes(
    limited('json', { length: { min: 1, max: 2 } }),
    { a: [1, 2, 3] },
    [1, 2],
  ),
  'constraint: range includes its bounds': takes(limited('number', { range: { min: -1, max: 2.5 } }), -1, 0, '2.5'),
  'constraint: modulo': takes(limited('number', { modulo: { step: 3, offset: 1 } }), 1, '7', -2),
  'constraint: allowed strings are compared as text': takes(
    limited('string', { allowed_values: ['a', 80, ''] }),
    'a',
    '80',
    80,
    '',
  ),
  'constraint: allowed numbers are compared as numbers': takes(
    limited('number', { allowed_values: [1, '2', 2.5] }),
    '1',
    2,
    '2.50',
    '1.0',
  ),
  'constraint: allowed values apply to each item of a list': takes(
    limited(LIST, { allowed_values: ['a', 'b', 'c'] }),
    'c,a',
    ['b', 'b'],
    '',
  ),
  'constraint: patterns': takes(limited('string', { allowed_pattern: '[a-z]\\w*(-\\d{2})?' }), 'a', 'web_1-07'),
  'constraint: patterns in the syntax of Python': takes(
    limited('string', { allowed_pattern: '(?i)(?P<word>[a-z]+)-(?P=word)\\Z' }),
    'Ab-Ab',
  ),
  'constraint: several on one parameter': takes(
    limited(
      'string',
      { length: { min: 4 }, description: 'Longer' },
      { allowed_pattern: '[A-Z].*' },
      { allowed_pattern: '.*\\d' },
    ),
    'Abc1',
  ),
  'constraint: net_cidr': takes(custom('net_cidr'), '10.0.0.0/24', '0.0.0.0/0', '2001:db8::/32', '192.0.2.1/32'),
  'constraint: ip_addr': takes(custom('ip_addr'), '192.0.2.1', '::1', '2001:db8::8a2e:370:7334'),
  'constraint: mac_addr': takes(custom('mac_addr'), 'fa:16:3e:00:00:01', 'FA-16-3E-00-00-01'),
  'constraint: iso_8601': takes(
    custom('iso_8601'),
    '2024-02-29T12:30:00Z',
    '2024-02-29T12:30:00.5+02:00',
    '2024-02-29',
  ),
  'constraint: dns_name': takes(custom('dns_name'), 'web', 'web-1.example.org', 'example.org.'),
  'constraint: cron_expression': takes(custom('cron_expression'), '* * * * *', '*/15 0-6 1,15 * mon-fri', ''),
  'constraint: timezone': takes(custom('timezone'), 'UTC', 'Europe/Paris', 'America/Argentina/Salta'),
  'refuses: constraint: too short': takes(limited('string', { length: { min: 2 } }), 'a'),
  'refuses: constraint: below a minimum of zero': takes(limited('number', { range: { min: 0 } }), -0.5),
  'refuses: constraint: off the step': takes(limited('number', { modulo: { step: 3, offset: 1 } }), 6),
  'refuses: constraint: one item of a list is not allowed': takes(limited(LIST, { allowed_values: ['a', 'b'] }), 'a,z'),
  'refuses: constraint: a pattern matches only the start': takes(
    limited('string', { allowed_pattern: '[a-z]+' }),
    'abc1',
  ),
  'refuses: constraint: a bad default, though a good value is given': takes(
    typed('number', 99, { range: { max: 9 } }),
    5,
  ),
  'refuses: constraint: net_cidr with too long a prefix': takes(custom('net_cidr'), '10.0.0.0/33'),
  'refuses: constraint: ip_addr out of range': takes(custom('ip_addr'), '192.0.2.256'),
  'refuses: constraint: mac_addr that is not hexadecimal': takes(custom('mac_addr'), 'fa:16:3e:00:00:zz'),
  'refuses: constraint: iso_8601 in another format': takes(custom('iso_8601'), '29/02/2024'),
  'refuses: constraint: dns_name with a leading hyphen': takes(custom('dns_name'), '-web.example.org'),
  'refuses: constraint: cron_expression with minute 61': takes(custom('cron_expression'), '61 * * * *'),
  'refuses: constraint: an unknown timezone': takes(custom('timezone'), 'Mars/Olympus'),

  // Functions
  'get_param: paths': gives(
    {
      key: param('site', 'name'),
      index: param('site', 'nets', 1, 'cidr'),
      'index as text': param('site', 'nets', '0', 'cidr'),
      'from the end': param('site', 'nets', -1),
      'digits as a key': param('site', 'ports', '80'),
      null: param('site', 'spare'),
      'no path': { get_param: ['site'] },
    },
    site,
  ),
  'get_param: a missing path gives empty text': gives(
    {
      key: param('site', 'nope'),
      index: param('site', 'nets', 5),
      deeper: param('site', 'nope', 'more'),
      'under null': param('site', 'spare', 'x'),
      'word as index': param('site', 'nets', 'first'),
      'no inherited keys': param('site', 'constructor'),
    },
    site,
  ),
  'get_param: computed names and paths': gives(
    { name: { get_param: param('which') }, path: param('sizes', param('stage')), item: param('zones', param('n')) },
    {
      parameters: {
        ...stage.parameters,
        which: typed('string', 'stage'),
        sizes: typed('json', { prod: 8, test: 1 }),
        zones: typed(LIST, 'a,b,c'),
        n: typed('number', 2),
      },
    },
  ),
  'refuses: get_param: an unknown name': one(param('nope')),
  'get_attr: paths': gives(
    {
      whole: attr('v', 'value'),
      deep: attr('v', 'value', 'list', 1, 'k'),
      computed: attr('v', 'value', param('stage')),
      'missing key': attr('v', 'value', 'nope'),
      'missing index': attr('v', 'value', 'list', 9),
    },
    { ...stage, resources: { v: holds({ list: ['a', { k: 'b' }], prod: 3 }) } },
  ),
  'get_attr: all attributes': one(attr('v'), { resources: { v: holds([1, 2]) } }),
  'get_attr: values pass along a chain, whatever the order in the file': one(attr('c', 'value'), {
    resources: {
      c: holds({ list_join: ['+', attr('b', 'value')] }),
      b: holds({ str_split: [',', attr('a', 'output')] }),
      a: { type: 'OS::Heat::TestResource', properties: { value: 'x,y' } },
    },
  }),
  'get_attr: OS::Heat::None takes any property and has every attribute as null': gives(
    { any: attr('n', 'anything'), path: attr('n', 'a', 'b', 0) },
    {
      resources: { n: none({ properties: { whatever: [1] } }) },
    },
  ),
  'get_attr: an output of a nested template': gives(
    { whole: attr('n', 'pair'), part: attr('n', 'pair', 1) },
    {
      resources: { n: { type: 'child.yaml', properties: { stage: 'test' } } },
    },
    { files: { 'child.yaml': JSON.stringify(hot({ pair: ['is', param('stage')] }, stage)) } },
  ),
  'refuses: get_attr: an unknown attribute': one(attr('v', 'valu'), { resources: { v: holds(1) } }),
  'refuses: get_attr: an unknown resource': one(1, { resources: { v: holds(attr('nope', 'value')) } }),
  'get_resource: one id for each resource': gives(
    {
      same: yaql('$.data[0] = $.data[1]', [{ get_resource: 'a' }, attr('v', 'value')]),
      different: yaql('$.data[0] != $.data[1]', [{ get_resource: 'a' }, { get_resource: 'v' }]),
      text: yaql('isString($.data)', { get_resource: 'a' }),
    },
    { resources: { a: { type: 'OS::Heat::TestResource' }, v: holds({ get_resource: 'a' }) } },
  ),
  'refuses: get_resource: an unknown resource': one(1, { resources: { v: holds({ get_resource: 'nope' }) } }),
  'get_file: text comes unchanged and unparsed': gives(
    {
      script: { get_file: 'scripts/boot.sh' },
      yaml: { get_file: 'data.yaml' },
      empty: { get_file: 'empty' },
      filled: replace({ get_file: 'scripts/boot.sh' }, { $WHO: 'é' }),
    },
    {},
    { files: { 'scripts/boot.sh': '#!/bin/sh\r\necho $WHO\n\n', 'data.yaml': 'a: {get_param: b}', empty: '' } },
  ),
  'refuses: get_file: a file that was not sent': one({ get_file: 'absent.txt' }),
  'list_join: text': gives({
    plain: { list_join: [', ', ['a', 'b', 'c']] },
    'no separator': { list_join: ['', ['a', 'b']] },
    single: { list_join: ['-', ['a']] },
    empty: { list_join: ['-', []] },
    'null item': { list_join: ['-', ['a', null, 'b']] },
    'null list': { list_join: ['-', null] },
  }),
  'list_join: several lists': one(
    { list_join: ['/', ['a'], [], null, param('l'), ['z']] },
    { parameters: { l: typed(LIST, 'm,n') } },
  ),
  'list_join: maps and lists become JSON': one({ list_join: [';', [{ b: 1, a: [true, null] }, ['x', 1.5], {}]] }),
  'refuses: list_join: a number as an item': one({ list_join: [',', ['a', 1]] }),
  'digest: algorithms': gives(
    Object.fromEntries(
      ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'].map((name) => [name, { digest: [name, 'convect'] }]),
    ),
  ),
  'digest: empty and computed text': gives(
    { empty: { digest: ['sha1', ''] }, computed: { digest: ['SHA256', param('stage')] } },
    stage,
  ),
  'refuses: digest: an unknown algorithm': one({ digest: ['rot13', 'a'] }),
  'repeat: text, lists and maps as the template': gives({
    text: repeat({ '%p%': ['80', '443'] }, '%p%-%p%'),
    list: repeat({ '%p%': ['a', 'b'] }, ['%p%', 1, null]),
    map: repeat({ '<%p%>': ['a', 'b'] }, { 'key_<%p%>': { deep: ['<%p%>'] }, on: true }),
  }),
  'repeat: every combination, the first variable slowest': one(
    repeat({ '%z%': ['1', '2'], '%a%': ['x', 'y', 'z'] }, '%z%%a%'),
  ),
  'repeat: lists side by side': one(
    repeat(
      { '%n%': ['a', 'b'], '%ip%': ['10.0.0.1', '10.0.0.2'] },
      { name: '%n%', ip: '%ip%' },
      { permutations: false },
    ),
  ),
  'repeat: over the keys of a map, in written order': yaml(`
outputs:
  keys: {value: {repeat: {for_each: {K: {"10": a, "2": b, z: c, m: d}}, template: key K}}}
`),
  'repeat: nothing to repeat': gives({
    empty: repeat({ X: [] }, 'X'),
    null: repeat({ X: null }, 'X'),
    'one of two': repeat({ X: ['a'], Y: [] }, 'XY'),
  }),
  'repeat: calls inside are resolved first': gives(
    {
      call: repeat({ '%p%': param('ports') }, { list_join: [':', [param('stage'), '%p%']] }),
      nested: repeat({ A: ['1', '2'] }, repeat({ B: ['x', 'y'] }, 'AB')),
    },
    { parameters: { ...stage.parameters, ports: typed(LIST, [22, 80]) } },
  ),
  'refuses: repeat: lists side by side of different lengths': one(
    repeat({ X: ['a', 'b'], Y: ['c'] }, 'XY', { permutations: false }),
  ),
  'str_replace: every occurrence, and unused keys': gives({
    all: replace('$a and $a', { $a: 'x', $unused: 'y' }),
    'in words': replace('hostname', { name: 'id' }),
    none: replace('same', {}),
  }),
  'str_replace: the longest key first': gives({
    prefix: replace('$ip $ip6', { $ip: 'A', $ip6: 'B' }),
    overlap: replace('abcd', { ab: '1', bcd: '2' }),
    tie: replace('abc', { bc: '2', ab: '1' }),
  }),
  'str_replace: inserted text is not searched again': gives({
    swap: replace('A B', { A: 'B', B: 'A' }),
    longer: replace('LONG', { LONG: 'x', x: 'y' }),
  }),
  'str_replace: keys and values are literal': one(
    replace('a.c abc [x] (y)', { 'a.c': '$&', '[x]': '$1\\1', '(y)': '$$' }),
  ),
  'str_replace: scalars as text': yaml(`
outputs:
  text: {value: {str_replace: {template: "<A> <B> <C> <D> <E> <F>", params: {A: true, B: false, C: 1.0, D: 0, E: null, F: -2.50}}}}
`),
  'str_replace: maps and lists as JSON': gives({
    map: replace('X', { X: { b: [1, 'two', null], a: { d: false, c: 'say "hi"\n' }, B: {} } }),
    list: replace('X', { X: [] }),
  }),
  'str_replace: params from a call': one(replace('name:spare:ports', param('site')), site),
  'str_replace: strict forms': gives({
    strict: { str_replace_strict: { template: 'a=A b=B', params: { A: '', B: null } } },
    vstrict: { str_replace_vstrict: { template: 'A B C', params: { A: 0, B: false, C: ['x'] } } },
  }),
  'refuses: str_replace_strict: an unused key': one({
    str_replace_strict: { template: 'A', params: { A: '1', B: '2' } },
  }),
  'refuses: str_replace_vstrict: an empty value': one({ str_replace_vstrict: { template: 'A', params: { A: '' } } }),
  'str_split: lists': gives({
    plain: { str_split: [',', 'a, b,,c,'] },
    'long separator': { str_split: ['::', 'a::b:c'] },
    dot: { str_split: ['.', '10.0.0.1'] },
    empty: { str_split: [',', ''] },
    null: { str_split: [',', null] },
  }),
  'str_split: an index': gives({
    first: { str_split: ['/', '10.0.0.0/24', 0] },
    text: { str_split: ['/', '10.0.0.0/24', '1'] },
    last: { str_split: ['.', 'a.b.c', -1] },
  }),
  'refuses: str_split: an index past the end': one({ str_split: [',', 'a,b', 2] }),
  'map_merge: later maps win, at the top level only': gives({
    shallow: { map_merge: [{ a: { x: 1 }, b: [1], c: 1 }, { a: { y: 2 }, b: [2] }, { c: null }] },
    nulls: { map_merge: [null, { a: 1 }, {}] },
    nothing: { map_merge: [] },
  }),
  'map_merge: over repeat': one({ map_merge: repeat({ '%n%': ['a', 'b'] }, { '%n%_enabled': true }) }),
  'refuses: map_merge: a list as an item': one({ map_merge: [{ a: 1 }, ['b']] }),
  'map_replace: keys and values': gives({
    both: {
      map_replace: [
        { a: 'x', b: 'y', c: 'x' },
        { keys: { a: 'A', absent: 'Z' }, values: { x: { new: 1 } } },
      ],
    },
    'top level only': {
      map_replace: [
        { a: { a: 'x' }, l: ['x'] },
        { keys: { a: 'b' }, values: { x: 'y' } },
      ],
    },
    'same key': { map_replace: [{ a: 1 }, { keys: { a: 'a' } }] },
    nothing: { map_replace: [{ a: 1 }, {}] },
  }),
  'refuses: map_replace: a new key that is taken': one({ map_replace: [{ a: 1, b: 2 }, { keys: { a: 'b' } }] }),
  'list_concat: one level': gives({
    plain: { list_concat: [['a'], ['b', 'a'], []] },
    nested: { list_concat: [[['a']], [{ b: 1 }, null]] },
    null: { list_concat: [null, [1]] },
    nothing: { list_concat: [] },
  }),
  'list_concat_unique: equal items go': gives({
    text: {
      list_concat_unique: [
        ['a', 'a', 'b'],
        ['b', 'c'],
      ],
    },
    deep: { list_concat_unique: [[{ a: 1, b: [2] }], [{ b: [2], a: 1 }]] },
    kinds: yaql('$.data.len()', { list_concat_unique: [[1], ['1']] }),
  }),
  'filter: removes the listed values': gives({
    plain: {
      filter: [
        ['b', 'z'],
        ['a', 'b', 'c', 'b'],
      ],
    },
    blanks: {
      filter: [
        ['', null],
        ['a', '', null, 0],
      ],
    },
    deep: {
      filter: [
        [{ a: 1 }, 2],
        [{ a: 1 }, { a: 2 }, '2', 2],
      ],
    },
    'no values': { filter: [[], ['a']] },
    'no items': { filter: [['a'], []] },
  }),
  'contains: whole items': gives({
    yes: { contains: ['b', ['a', 'b']] },
    part: { contains: ['a', ['ab']] },
    kind: { contains: [1, ['1']] },
    deep: { contains: [{ a: [1] }, [{ a: [1] }]] },
    empty: { contains: ['a', []] },
  }),
  'make_url: all parts': one({
    make_url: {
      scheme: 'https',
      username: 'me',
      password: 'pw',
      host: 'a.example',
      port: 8443,
      path: '/v1/x',
      query: { a: '1', b: 2 },
      fragment: 'top',
    },
  }),
  'make_url: few parts': gives({
    host: { make_url: { scheme: 'http', host: 'a.example' } },
    'no scheme': { make_url: { host: 'a.example', path: '/x' } },
    'relative path': { make_url: { scheme: 'http', host: 'a.example', port: '80', path: 'x' } },
    'user alone': { make_url: { scheme: 'ssh', username: 'git', host: 'a.example' } },
  }),
  'make_url: IPv6 hosts': gives({
    bare: { make_url: { scheme: 'http', host: '2001:db8::1', port: 80 } },
    bracketed: { make_url: { scheme: 'http', host: '[2001:db8::1]' } },
  }),
  'make_url: escaping': one({
    make_url: {
      scheme: 'mysql+pymysql',
      username: 'a@b',
      password: "p/:!*'(~",
      host: 'db.example',
      path: '/a b/é',
      query: { 'k y': 'a b&c=/d' },
      fragment: 'x y',
    },
  }),
  'refuses: make_url: a port out of range': one({ make_url: { scheme: 'http', host: 'a.example', port: 65536 } }),

  // Conditions
  'if: by name, by literal and by expression': gives(
    {
      name: [{ if: ['yes', 'a', 'b'] }, { if: ['no', 'a', 'b'] }],
      literal: { if: [false, 'a', { k: null }] },
      expression: { if: [{ equals: [param('stage'), 'prod'] }, param('stage'), 'b'] },
      nested: { if: ['no', 1, { if: [{ not: 'no' }, 2, 3] }] },
    },
    { ...flags, ...stage },
  ),
  'if: the other branch is never looked at': gives(
    {
      call: { if: ['yes', 'fine', { str_split: [',', 'a', 9] }] },
      resource: { if: ['no', attr('nope', 'value'), 'fine'] },
    },
    flags,
  ),
  'if: with two arguments it drops an item or a key': gives(
    {
      list: ['a', { if: ['no', 'b'] }, { if: ['yes', 'c'] }],
      map: { a: { if: ['no', 1] }, b: { if: ['yes', null] } },
      'in a call': { list_join: ['-', ['a', { if: ['no', 'b'] }, 'c']] },
      alone: { if: ['no', 'a'] },
    },
    flags,
  ),
  'refuses: if: an unknown condition': one({ if: ['nope', 1, 2] }, flags),
  'condition: equals': yaml(`
conditions:
  text and number: {equals: ["1", 1]}
  integer and float: {equals: [1, 1.0]}
  case: {equals: [a, A]}
  maps: {equals: [{a: 1, b: [2]}, {b: [2], a: 1}]}
  lists: {equals: [[1, 2], [2, 1]]}
  empty and null: {equals: ["", null]}
outputs:
  text and number: {value: {if: [text and number, true, false]}}
  integer and float: {value: {if: [integer and float, true, false]}}
  case: {value: {if: [case, true, false]}}
  maps: {value: {if: [maps, true, false]}}
  lists: {value: {if: [lists, true, false]}}
  empty and null: {value: {if: [empty and null, true, false]}}
`),
  'condition: not, and, or': decides({
    early: { and: ['yes', { not: 'no' }, true] },
    yes: true,
    no: false,
    and: { and: ['yes', 'yes', 'no'] },
    or: { or: ['no', { equals: [1, 2] }, 'early'] },
    neither: { not: { or: ['no', false] } },
  }),
  'condition: from parameters': decides(
    {
      boolean: param('on'),
      path: param('j', 'debug'),
      number: { equals: [param('n'), 3] },
      'empty list': { equals: [param('l'), []] },
    },
    {
      parameters: {
        on: { type: 'boolean' },
        j: typed('json', { debug: false }),
        n: { type: 'number' },
        l: typed(LIST, ''),
      },
    },
    { parameters: { on: 'yes', n: '3' } },
  ),
  'condition: yaql and contains': decides(
    { yaql: yaql('$.data.len() > 2', param('l')), contains: { contains: ['b', param('l')] } },
    { ...version('pike'), parameters: { l: typed(LIST, 'a,b') } },
  ),
  'condition: on outputs': runs({
    ...version('newton'),
    ...flags,
    outputs: {
      shown: { value: 'a', condition: 'yes' },
      hidden: { value: 'b', condition: 'no' },
      inline: { value: 'c', condition: { not: 'yes' } },
    },
  }),
  'condition: on resources': gives(
    { made: attr('on', 'value'), guarded: { if: ['no', attr('off', 'output'), 'absent'] } },
    {
      ...flags,
      resources: {
        on: { ...holds('here'), condition: 'yes' },
        off: { type: 'OS::Heat::TestResource', properties: { fail: true }, condition: 'no' },
      },
    },
  ),
  'condition: depends_on may name a resource that is off': one(attr('v', 'value'), {
    resources: { off: none({ condition: false }), v: { ...holds('made'), depends_on: 'off' } },
  }),
  'refuses: condition: a circle': decides({ a: { not: 'b' }, b: { not: 'a' } }),
  'refuses: condition: text in place of a boolean': decides({ c: param('stage') }, stage),
  'refuses: condition: it reads a resource': decides(
    { c: { equals: [attr('v', 'value'), 1] } },
    { resources: { v: holds(1) } },
  ),

  // Resources
  'resource: depends_on as a name or a list, and the other keys': one(attr('c', 'value'), {
    resources: {
      c: { ...holds('last'), depends_on: ['a', 'b'], metadata: { k: 'v' }, deletion_policy: 'retain' },
      b: none({ depends_on: 'a', description: 'Second' }),
      a: none({ depends_on: [] }),
    },
  }),
  'resource: OS::Heat::Value with a type': gives(
    { number: exact(attr('n', 'value')), boolean: attr('b', 'value'), list: attr('l', 'value') },
    {
      resources: { n: holds(2.5, 'number'), b: holds(false, 'boolean'), l: holds(['a'], LIST) },
    },
  ),
  'resource: a random string by default': random({}, (text) => ({
    length: text.length,
    alphanumeric: /^[A-Za-z0-9]+$/.test(text),
  })),
  'resource: a random string from classes and sequences': random(
    { length: 12, character_classes: [{ class: 'digits', min: 8 }], character_sequences: [{ sequence: '#%', min: 4 }] },
    (text) => ({ length: text.length, digits: count(text, /\d/g), signs: count(text, /[#%]/g) }),
  ),
  // Heat answers 500 to a circle that it finds before the create starts. A count that is known only later avoids that.
  'refuses: resource: a circle of references': one(
    1,
    { resources: { n: holds(1), g: group(yaql('int($.data)', attr('n', 'value')), { type: 'circle.yaml' }) } },
    {
      files: {
        'circle.yaml': JSON.stringify(
          hot({}, { resources: { a: holds(attr('b', 'value')), b: none({ depends_on: 'a' }) } }),
        ),
      },
    },
  ),
  'refuses: resource: depends_on names nothing': one(1, { resources: { a: none({ depends_on: 'nope' }) } }),
  'refuses: resource: an unknown type': one(1, { resources: { a: { type: 'OS::Heat::Nothing' } } }),
  'refuses: resource: an unknown property': one(1, {
    resources: { a: { type: 'OS::Heat::RandomString', properties: { lenght: 8 } } },
  }),
  'refuses: resource: a required property is missing': one(1, { resources: { a: { type: 'OS::Heat::Value' } } }),

  // yaql
  'yaql: members and indexes': queries(
    { a: { b: [10, 20, 30] }, 'x-y': 1 },
    '$.data.a.b',
    '$.data.a.b[0]',
    '$.data.a.b[-1]',
    "$.data['x-y']",
    '$.data[a][b][1]',
  ),
  'yaql: a member of each item': queries(hosts, '$.data.name', '$.data.tags', '$.data[0].tags[1]'),
  'yaql: literals': queries(
    {},
    '[1, \'a\', "b", true, null]',
    '{a => 1, "b c" => [2]}',
    'word',
    "'tab\\tquote\\''",
    '`a\\d`',
    '[]',
    '{}',
  ),
  'yaql: data and expression from calls': gives(
    {
      data: yaql('$.data.site.nets.cidr', { site: param('site') }),
      expression: yaql({ list_join: [' + ', ['1', '2']] }, {}),
      'no data': { yaql: { expression: '$.data' } },
    },
    site,
  ),
  'yaql: integer and float arithmetic': sums(
    '1 + 2 * 3',
    '(1 + 2) * 3',
    '7 / 2',
    '-7 / 2',
    '7.0 / 2',
    '6 / 3.0',
    '7 mod 3',
    '-7 mod 3',
    '10 - 2 - 3',
    '1.5 + 1.5',
  ),
  'yaql: math functions': sums(
    'abs(-3)',
    'max(2, 9)',
    'min(2.5, 9)',
    'pow(2, 10)',
    'pow(2, 62)',
    'round(2.5)',
    'round(3.5)',
    'round(1.256, 2)',
    'sign(-4)',
  ),
  'yaql: conversions': sums(
    "int('42')",
    'int(3.9)',
    'int(-3.9)',
    "float('2')",
    'float(1)',
    'str(12)',
    'str(1.0)',
    'str(true)',
    'str(null)',
    'int(null)',
  ),
  'yaql: bits': sums(
    'bitwiseAnd(12, 10)',
    'bitwiseOr(12, 10)',
    'bitwiseXor(12, 10)',
    'shiftBitsLeft(1, 32)',
    'shiftBitsRight(256, 4)',
    'hex(255)',
  ),
  'yaql: comparisons': queries(
    {},
    '1 < 2',
    '2 <= 2',
    "'b' > 'a'",
    '1 = 1.0',
    "1 = '1'",
    '[1, 2] = [1, 2]',
    '{a => 1} != {a => 2}',
    'null = null',
    'null < 1',
  ),
  'yaql: and, or, not and truth': queries(
    {},
    'true and false',
    "'' or 'other'",
    "1 and 'last'",
    'not []',
    'not 1 = 2',
    'true or false and false',
    'bool(0)',
    "bool('false')",
  ),
  'yaql: in and contains': queries(
    { l: ['a', 'b'], m: { k: 'v' } },
    'a in $.data.l',
    "'ell' in 'hello'",
    '$.data.l.contains(c)',
    '$.data.m.containsKey(k)',
    '$.data.m.containsValue(k)',
  ),
  'yaql: select': queries(
    hosts,
    '$.data.select($.cpus * 2)',
    '$.data.select([$.name, $.tags.len()])',
    '$.data.select({$.name => $.role})',
  ),
  'yaql: where': queries(
    hosts,
    '$.data.where($.role = web).name',
    '$.data.where($.cpus > 2 and $.role != db).name',
    '$.data.where($.tags).name',
    '$.data.where(false)',
  ),
  'yaql: selectMany and flatten': queries(
    hosts,
    '$.data.selectMany($.tags)',
    '$.data.tags.flatten()',
    '[1, [2, [3, [4]]]].flatten()',
  ),
  'yaql: orderBy': queries(
    hosts,
    '$.data.orderBy($.name).name',
    '$.data.orderBy($.cpus).name',
    '$.data.orderByDescending($.cpus).thenBy($.name).name',
    '[10, 9, 100].orderBy($)',
    '[b, B, a].orderBy($)',
  ),
  'yaql: groupBy': queries(
    hosts,
    '$.data.groupBy($.role, $.name)',
    '$.data.groupBy($.role, $.cpus, $.sum())',
    '[1, 2, 3].groupBy($ mod 2)',
  ),
  'yaql: distinct': queries(
    hosts,
    '$.data.role.distinct()',
    '$.data.distinct($.cpus).name',
    '[{a => 1}, {a => 1}, {a => 2}].distinct()',
  ),
  'yaql: toDict and dict': queries(
    hosts,
    '$.data.toDict($.name, $.cpus)',
    '$.data.toDict($.role, $.name)',
    '[a, b].toDict($)',
    'dict(a => 1, b => 2)',
    'dict($.data.select([$.name, $.role]))',
  ),
  'yaql: first, last and single': queries(
    [5, 6, 7],
    '$.data.first()',
    '$.data.last()',
    '[].first(none)',
    '[].last(null)',
    '$.data.where($ > 6).single()',
  ),
  'yaql: skip, take and slices': queries(
    [1, 2, 3, 4, 5],
    '$.data.skip(3)',
    '$.data.take(2)',
    '$.data.limit(9)',
    '$.data.takeWhile($ < 3)',
    '$.data.skipWhile($ < 3)',
    '$.data.slice(2)',
    '$.data.reverse()',
  ),
  'yaql: totals': queries(
    [3, 1, 4],
    '$.data.sum()',
    '[].sum(0)',
    '$.data.min()',
    '$.data.max()',
    '$.data.len()',
    'len($.data)',
    '$.data.count()',
    '[[1], [2]].sum()',
  ),
  'yaql: any and all': queries([1, 2], '$.data.any($ > 1)', '$.data.all($ > 1)', '[].any()', '[].all(false)'),
  'yaql: aggregate': queries(
    [1, 2, 3],
    '$.data.aggregate($1 * 10 + $2)',
    '$.data.reduce($1 + $2, 100)',
    '$.data.accumulate($1 + $2)',
    '[].aggregate($1 + $2, 0)',
  ),
  'yaql: range, enumerate and zip': queries(
    ['a', 'b'],
    'range(3)',
    'range(2, 5)',
    'range(6, 0, -2)',
    '$.data.enumerate()',
    '$.data.enumerate(1)',
    '$.data.zip([1, 2, 3])',
  ),
  'yaql: building lists': queries(
    ['a', 'b'],
    '$.data + [c]',
    '$.data.append(c, d)',
    '$.data.concat([c], [d])',
    '$.data.insert(1, x)',
    '$.data.delete(0)',
    '$.data * 2',
    'list(1, 2)',
  ),
  'yaql: positions in lists': queries(
    ['a', 'b', 'a'],
    '$.data.indexOf(a)',
    '$.data.lastIndexOf(a)',
    '$.data.indexOf(z)',
    '$.data.indexWhere($ != a)',
  ),
  'yaql: reading maps': queries(
    { b: 2, a: 1 },
    '$.data.keys().orderBy($)',
    '$.data.values().sum()',
    '$.data.items().orderBy($[0])',
    '$.data.get(a)',
    '$.data.get(z)',
    '$.data.get(z, 9)',
    '$.data.len()',
  ),
  'yaql: changing maps': queries(
    { a: 1, b: 2 },
    '$.data.set(c, 3)',
    '$.data.set({a => 0})',
    '$.data.delete(a)',
    '$.data.deleteAll([a, b])',
    '$.data + {b => 5}',
    'dict($.data.items().where($[1] > 1))',
  ),
  'yaql: mergeWith': queries(
    { x: { m: { a: 1, b: 1 }, l: [1, 2], s: 'x' }, y: { m: { b: 2 }, l: [2, 3], s: 'y' } },
    '$.data.x.mergeWith($.data.y)',
    '$.data.x.mergeWith($.data.y, $1 + $2)',
    '$.data.x.mergeWith($.data.y, maxLevels => 1)',
    '[$.data.x, $.data.y, {n => 1}].reduce($1.mergeWith($2))',
  ),
  'yaql: sets': queries(
    [3, 1, 3, 2],
    '$.data.toSet().len()',
    '$.data.toSet().intersect(set(1, 3, 9)).orderBy($)',
    '$.data.toSet().difference(set(1)).orderBy($)',
    'set(1).union(set(2)).orderBy($)',
  ),
  'yaql: let': queries(
    { n: 10, l: [1, 2] },
    'let(n => $.data.n) -> $.data.l.select($ + $n)',
    'let(a => 1) -> let(b => $a + 1) -> [$a, $b]',
    'let(4, 5) -> $1 * $2',
    '[1, 2].unpack(a, b) -> $b - $a',
  ),
  'yaql: switch': queries(
    [1, 5, 50],
    '$.data.select(switch($ < 3 => small, $ < 10 => medium, true => large))',
    'switch(false => 1)',
    'switch(true => 1, 1 / 0 = 1 => 2)',
  ),
  'yaql: coalesce': queries(
    { none: null },
    'coalesce($.data.none, a)',
    "coalesce('', a)",
    'coalesce(null, null, 0, 1)',
    'coalesce(null, null)',
  ),
  'yaql: null-safe access': queries(
    { none: null, some: { k: 'v' } },
    '$.data.none?.k',
    '$.data.some?.k',
    '$.data.none?.toUpper()',
    '$.data.get(absent)?.k?.len()',
  ),
  'yaql: kinds of value': queries(
    {},
    'isString(a)',
    'isNumber(1.5)',
    'isInteger(1.0)',
    'isBoolean(0)',
    'isList([])',
    'isDict([])',
    'isNumber(true)',
  ),
  'yaql: joining text': queries(
    ['a', 'b'],
    "'a' + 'b'",
    "concat(a, '-', b)",
    "$.data.join(', ')",
    "'/'.join($.data)",
    "[1, true, null].join('-')",
    "'ab' * 2",
  ),
  'yaql: splitting text': queries(
    'a.b.c',
    "$.data.split('.')",
    "$.data.split('.', 1)",
    "$.data.rightSplit('.', 1)",
    "' a  b '.split()",
    '$.data.toCharArray()',
  ),
  'yaql: case, trimming and emptiness': queries(
    ' Web ',
    '$.data.toUpper()',
    '$.data.toLower()',
    '$.data.trim()',
    '$.data.trimLeft()',
    "'--a-'.trim('-')",
    "' '.isEmpty()",
    "' '.norm()",
    '$.data.len()',
  ),
  'yaql: searching text': queries(
    'node-12.example',
    "$.data.startsWith('node')",
    "$.data.endsWith('.org', '.example')",
    "$.data.indexOf('e')",
    "$.data.lastIndexOf('e')",
    '$.data.substring(5, 2)',
    '$.data.substring(-7)',
  ),
  'yaql: replacing text': queries(
    'a.b.c',
    "$.data.replace('.', '-')",
    "$.data.replace('.', '-', 1)",
    '$.data.replace({a => x, c => y})',
  ),
  'yaql: matching a regex': queries(
    'web-12',
    "$.data.matches('^web')",
    "$.data =~ '[0-9]+$'",
    "$.data !~ 'db'",
    "regex('WEB', ignoreCase => true).matches($.data)",
    "regex('b-').matches($.data)",
  ),
  'yaql: searching with a regex': queries(
    'a1 b22',
    'regex(`\\d+`).search($.data)',
    'regex(`\\d+`).searchAll($.data)',
    'regex(z).search($.data)',
    'regex(`([a-z])(\\d+)`).searchAll($.data, $3.value)',
  ),
  'yaql: replacing and splitting with a regex': queries(
    'a1 b22',
    "$.data.replace(regex(`\\d`), '#')",
    'regex(`([a-z])(\\d+)`).replace($.data, `\\2\\1`)',
    'regex(`\\d+`).replaceBy($.data, str(int($.value) + 1))',
    "$.data.split(regex('[ 0-9]+'))",
  ),
  'yaql: an address from a subnet and an offset': queries(
    { cidr: '192.0.2.16/28', n: 3 },
    "let(parts => $.data.cidr.split('/')[0].rightSplit('.', 1), n => $.data.n) -> concat($parts[0], '.', str(int($parts[1]) + $n))",
  ),
  'refuses: yaql: broken syntax': queries([], '$.data.where('),
  'refuses: yaql: an unknown function': queries([], '$.data.frobnicate()'),
  'refuses: yaql: a missing key': queries({ a: 1 }, '$.data.b'),

  // CloudFormation style
  'cfn: parameter types and Ref': runs(
    cfn(
      { all: ['S', 'N', 'L', 'J', 'B'].map((Ref) => ({ Ref })) },
      {
        Description: 'Types',
        Parameters: {
          S: { Type: 'String', Default: 'a' },
          N: { Type: 'Number' },
          L: { Type: 'CommaDelimitedList', Default: 'x,y' },
          J: { Type: 'Json', Default: '{"k": 1}' },
          B: { Type: 'Boolean', Default: 'true' },
        },
      },
    ),
    { parameters: { N: '7' } },
  ),
  'cfn: constraints that hold': runs(
    cfn(
      { all: [{ Ref: 'S' }, { Ref: 'N' }] },
      {
        Parameters: {
          S: {
            Type: 'String',
            Default: 'abc',
            MinLength: '1',
            MaxLength: 3,
            AllowedPattern: '[a-c]*',
            AllowedValues: ['abc'],
            ConstraintDescription: 'Letters',
            NoEcho: 'true',
          },
          N: { Type: 'Number', Default: '5', MinValue: '5', MaxValue: 5 },
        },
      },
    ),
  ),
  'cfn: pseudo parameters': async (t) => {
    const stack = await t.create(cfn({ name: { Ref: 'AWS::StackName' }, id: { Ref: 'AWS::StackId' } }));
    const { name, id } = await stack.outputs();
    t.see('right', {
      name: name === stack.name,
      id: id.startsWith('arn:') && id.endsWith(`stacks/${stack.name}/${stack.id}`),
    });
  },
  'cfn: Fn::Join, Fn::Split, Fn::Replace and Fn::Base64': runs(
    cfn({
      join: { 'Fn::Join': ['\n', ['a', { 'Fn::Join': ['', ['b', 'c']] }]] },
      split: { 'Fn::Split': [',', 'a,,b'] },
      replace: { 'Fn::Replace': [{ $a: 'x', $ab: 2 }, '$a $ab'] },
      base64: { 'Fn::Base64': 'left as it is' },
    }),
  ),
  'cfn: Fn::Select': runs(
    cfn(
      mapValues(
        {
          index: [1, ['a', 'b']],
          'index as text': ['0', ['a', 'b']],
          'past the end': [5, ['a']],
          key: ['k', { k: 'v' }],
          'missing key': ['z', { k: 'v' }],
          'JSON text': ['k', '{"k": [1]}'],
          null: [0, null],
        },
        (args) => ({ 'Fn::Select': args }),
      ),
    ),
  ),
  'cfn: Fn::FindInMap': runs(
    cfn(
      { nested: { 'Fn::FindInMap': ['Images', { 'Fn::FindInMap': ['Sizes', { Ref: 'Size' }, 'Arch'] }, 'Names'] } },
      {
        Parameters: { Size: { Type: 'String', Default: 'big' } },
        Mappings: {
          Sizes: { small: { Arch: '32' }, big: { Arch: '64' } },
          Images: { 32: { Names: ['old'] }, 64: { Names: ['new', 'newer'] } },
        },
      },
    ),
  ),
  'cfn: Fn::MemberListToMap': runs(
    cfn({
      map: {
        'Fn::MemberListToMap': [
          'Name',
          'Value',
          ['.member.0.Name=a', '.member.0.Value=1', '.member.1.Name=b', '.member.1.Value=x=y'],
        ],
      },
    }),
  ),
  'cfn: resources, Fn::GetAtt and DependsOn': runs(
    cfn(
      { value: { 'Fn::GetAtt': ['B', 'value'] } },
      {
        Resources: {
          B: {
            Type: 'OS::Heat::Value',
            DependsOn: 'A',
            DeletionPolicy: 'Delete',
            Metadata: { k: 'v' },
            Properties: { value: [{ 'Fn::GetAtt': ['A', 'output'] }] },
          },
          A: { Type: 'OS::Heat::TestResource', Properties: { value: 'from A' } },
        },
      },
    ),
  ),
  'cfn: Conditions and Fn::If': runs(
    cfn(
      mapValues({ Prod: 0, Test: 0, Both: 0, Either: 0 }, (_, name) => ({ 'Fn::If': [name, 'yes', 'no'] })),
      {
        Parameters: { Stage: { Type: 'String', Default: 'prod' } },
        Conditions: {
          Prod: { 'Fn::Equals': [{ Ref: 'Stage' }, 'prod'] },
          Test: { 'Fn::Not': ['Prod'] },
          Both: { 'Fn::And': ['Prod', 'Test'] },
          Either: { 'Fn::Or': ['Test', { 'Fn::Equals': [1, 1] }] },
        },
      },
    ),
  ),
  'cfn: Condition on resources and outputs': runs(
    cfn(
      {},
      {
        Conditions: { Never: { 'Fn::Equals': ['a', 'b'] } },
        Resources: { Off: { Type: 'OS::Heat::TestResource', Condition: 'Never', Properties: { fail: true } } },
        Outputs: {
          hidden: { Value: { 'Fn::GetAtt': ['Off', 'output'] }, Condition: 'Never' },
          shown: { Value: 'a', Description: 'Always' },
        },
      },
    ),
  ),
  'cfn: HeatTemplateFormatVersion in YAML, where HOT calls are data': runs(`HeatTemplateFormatVersion: 2012-12-12
Parameters:
  Name: {Type: String, Default: web}
Outputs:
  joined: {Value: {"Fn::Join": [".", [{Ref: Name}, example]]}}
  data: {Value: {get_param: Name}}
`),
  'refuses: cfn: Ref to nothing': runs(cfn({ a: { Ref: 'Nope' } })),
  'refuses: cfn: above MaxValue': runs(
    cfn({ a: { Ref: 'N' } }, { Parameters: { N: { Type: 'Number', MaxValue: '9' } } }),
    { parameters: { N: '10' } },
  ),

  // Resource groups
  'group: the index goes into values at any depth': one(attr('g', 'value'), {
    resources: { g: group(2, holds({ name: 'n-%index%-%index%', list: ['%index%', 7] })) },
  }),
  'group: index_var': one(attr('g', 'value'), {
    resources: { g: group('2', holds('<i> %index%'), { index_var: '<i>' }) },
  }),
  'group: attributes of all members and of one': gives(
    {
      path: attr('g', 'value', 'k'),
      'by name': attr('g', 'attributes', 'value'),
      one: attr('g', 'resource.1.value'),
      'one with a path': attr('g', 'resource.0.value', 'k'),
    },
    { resources: { g: group(2, holds({ k: 'v%index%' })) } },
  ),
  'group: refs and refs_map agree': async (t) => {
    const stack = await t.create(
      hot(
        {
          refs: attr('g', 'refs'),
          map: attr('g', 'refs_map'),
          second: attr('g', 'refs', 1),
          first: attr('g', 'resource.0'),
        },
        { resources: { g: group(2, { type: 'OS::Heat::TestResource' }) } },
      ),
    );
    const { refs, map, second, first } = await stack.outputs();
    t.see('distinct refs', new Set(refs).size);
    t.see('positions', {
      ...mapValues(map, (ref) => refs.indexOf(ref)),
      first: refs.indexOf(first),
      second: refs.indexOf(second),
    });
  },
  'group: no members': gives(
    {
      values: attr('g', 'value'),
      refs: attr('g', 'refs'),
      map: attr('g', 'refs_map'),
      attributes: attr('g', 'attributes', 'value'),
    },
    { resources: { g: group(0, holds('x')) } },
  ),
  'group: one member by default, with calls resolved before the index': one(attr('g', 'value'), {
    parameters: { pattern: typed('string', 'host-%index%') },
    resources: { g: group(undefined, holds(param('pattern'))) },
  }),
  'group: a nested template picks by index': one(
    attr('g', 'name'),
    {
      resources: {
        g: group(2, { type: 'member.yaml', properties: { index: '%index%', names: ['ada', 'bob', 'cy'] } }),
      },
    },
    {
      files: {
        'member.yaml': JSON.stringify(
          hot(
            { name: param('names', param('index')) },
            { parameters: { index: { type: 'number' }, names: { type: LIST } } },
          ),
        ),
      },
    },
  ),
  'refuses: group: a negative count': one(1, { resources: { g: group(-1, none()) } }),
};
