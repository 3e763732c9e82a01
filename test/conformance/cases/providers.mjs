// Types that templates provide, and the environments that choose them. A case named "refuses: …" holds exactly one fault.

const mapValues = (map, change) =>
  Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value, key)]));
const pick = (map, ...keys) => Object.fromEntries(keys.filter((key) => key in map).map((key) => [key, map[key]]));

/** A HOT template with these output values; `rest` adds sections. */
const hot = (outputs, rest) => ({
  heat_template_version: '2021-04-16',
  outputs: mapValues(outputs, (value) => ({ value })),
  ...rest,
});
const param = (name) => ({ get_param: name });
const attr = (...path) => ({ get_attr: path });
const typed = (type, fallback) => ({ type, default: fallback });
const of = (type, properties, more) => ({ type, properties, ...more });
const holds = (value) => of('OS::Heat::Value', { value });

/** A template whose output `value` is this. */
const says = (value, rest) => hot({ value }, rest);
/** A template whose output `value` maps each of its parameters to what it got. */
const echoes = (parameters) =>
  says(
    mapValues(parameters, (_, name) => param(name)),
    { parameters },
  );
/** A template whose output `value` maps each of its resources to that one's attribute `value`. */
const gathers = (resources, rest) =>
  says(
    mapValues(resources, (_, name) => attr(name, 'value')),
    { resources, ...rest },
  );

/** The members of a request that carry files and an environment. Templates and environment files are sent as text. */
const sending = (files, environment, more) => ({
  files: mapValues(files, (file) => (typeof file === 'string' ? file : JSON.stringify(file))),
  environment,
  ...more,
});
const mapping = (resource_registry, files = {}) => sending(files, { resource_registry });
/** Sends these environments as files, in this order. */
const layered = (environments, files, more) => {
  const names = environments.map((_, i) => `env-${9 - i}.yaml`);
  return sending({ ...files, ...Object.fromEntries(names.map((name, i) => [name, environments[i]])) }, undefined, {
    environment_files: names,
    ...more,
  });
};

const runs = (template, request) => (t) => t.evaluate(template, request);
const idsOf = async (stack) =>
  Object.fromEntries((await stack.resources(5)).map((r) => [r.resource_name, r.physical_resource_id]));
/** Creates from one [template, request] and updates to another. Sees the outputs, and what became of each resource at any depth. */
const updates = (before, after) => async (t) => {
  const stack = await t.create(...before);
  const old = await idsOf(stack);
  t.see('before', await stack.outputs());
  t.see('status', await stack.update(...after));
  const now = await idsOf(stack);
  t.see('after', await stack.outputs());
  t.see(
    'ids',
    mapValues({ ...old, ...now }, (_, name) =>
      !(name in old) ? 'new' : !(name in now) ? 'gone' : old[name] === now[name] ? 'kept' : 'changed',
    ),
  );
};

const LIST = 'comma_delimited_list';
const greeter = says(
  { list_join: [' ', [param('greeting'), param('name')]] },
  {
    parameters: { name: { type: 'string', constraints: [{ length: { max: 8 } }] }, greeting: typed('string', 'hello') },
  },
);
const colours = { 'red.yaml': says('red'), 'green.yaml': says('green'), 'blue.yaml': says('blue') };
const sized = echoes({ size: typed('string', 'template') });
const settings = echoes({ text: typed('string', ''), list: typed(LIST, []), map: typed('json', {}) });
const twoLayers = (parameter_merge_strategies) =>
  layered([
    {
      parameter_merge_strategies,
      parameter_defaults: { text: 'one', list: ['a', 'b'], map: { first: 1, both: { x: 1, list: [1] } } },
    },
    {
      parameter_merge_strategies,
      parameter_defaults: { text: 'two', list: ['b', 'c'], map: { second: 2, both: { y: 2, list: [2] } } },
    },
  ]);
/** A provider with one resource that changes in place and one that a new length replaces. */
const service = (label, length, more) =>
  says(attr('label', 'value'), {
    resources: { label: holds(label), secret: of('OS::Heat::RandomString', { length }), ...more },
  });
const app = gathers({ app: of('My::App') });

export default {
  // A file as a type
  'file: parameters are properties and outputs are attributes': runs(
    gathers({
      given: of('greeter.yaml', { name: 'ada', greeting: 'hi' }),
      omitted: of('greeter.yaml', { name: 'bob' }),
    }),
    sending({ 'greeter.yaml': greeter }),
  ),
  'file: named by a URL that is among the files, as the Heat client sends it': runs(
    gathers({ r: of('file:///project/lib/red.yaml') }),
    sending({
      'file:///project/lib/red.yaml':
        'heat_template_version: 2013-05-23\noutputs:\n  value: {value: {"Fn::Join": [-, [old, red]]}}\n',
    }),
  ),
  'file: a CloudFormation-style provider': runs(
    gathers({ r: of('old.template', { Names: ['a', 'b'] }) }),
    sending({
      'old.template': {
        HeatTemplateFormatVersion: '2012-12-12',
        Parameters: { Names: { Type: 'CommaDelimitedList' } },
        Outputs: { value: { Value: { 'Fn::Join': ['+', { Ref: 'Names' }] } } },
      },
    }),
  ),
  'file: properties are converted to the types of the parameters': runs(
    gathers({
      exact: of('echo.yaml', { s: 'a', n: 1.5, b: true, l: ['x', 'y'] }),
      loose: of('echo.yaml', { s: 80, n: '7', b: 'false', l: 'x,y' }),
      empty: of('echo.yaml', { s: '', n: 0, b: false, l: [] }),
    }),
    sending({
      'echo.yaml': echoes({
        s: typed('string', 'default'),
        n: typed('number', 9),
        b: typed('boolean', true),
        l: typed(LIST, 'default'),
      }),
    }),
  ),
  'file: a json parameter takes a map, a list or JSON text': runs(
    gathers({
      map: of('echo.yaml', { j: { a: [1, null] } }),
      list: of('echo.yaml', { j: [{ port: 80 }] }),
      text: of('echo.yaml', { j: '{"a": true}' }),
    }),
    sending({ 'echo.yaml': echoes({ j: { type: 'json' } }) }),
  ),
  'file: one provider feeds another, whose constraint waits for the value': runs(
    gathers({ second: of('greeter.yaml', { name: attr('first', 'value') }), first: of('red.yaml') }),
    sending({ ...colours, 'greeter.yaml': greeter }),
  ),
  'file: all attributes, a path, and an inner resource': runs(
    hot(
      { all: attr('a'), path: attr('b', 'map', 'list', 1), inner: attr('b', 'resource.v.value') },
      { resources: { a: of('child.yaml'), b: of('child.yaml') } },
    ),
    sending({ 'child.yaml': hot({ map: { list: ['a', 'b'] }, text: 't' }, { resources: { v: holds('inside') } }) }),
  ),
  'file: the output OS::stack_id is what get_resource gives': runs(
    hot(
      { one: { get_resource: 'r' }, group: attr('g', 'refs') },
      {
        resources: {
          r: of('named.yaml', { id: 'mine' }),
          g: of('OS::Heat::ResourceGroup', { count: 2, resource_def: of('named.yaml', { id: 'member-%index%' }) }),
        },
      },
    ),
    sending({ 'named.yaml': hot({ 'OS::stack_id': param('id') }, { parameters: { id: { type: 'string' } } }) }),
  ),
  'file: a provider is a stack of its own': async (t) => {
    const stack = await t.create(
      hot({ id: attr('r', 'value'), ref: { get_resource: 'r' } }, { resources: { r: of('child.yaml') } }),
      sending({ 'child.yaml': says(param('OS::stack_id'), { resources: { v: holds(1) } }) }),
    );
    const { id, ref } = await stack.outputs();
    const resources = await stack.resources(1);
    t.see('its id', {
      'is the root id': id === stack.id,
      'is the physical id': id === (await idsOf(stack)).r,
      'ends the reference': ref.endsWith(id),
    });
    t.see(
      'resources',
      Object.fromEntries(
        resources.map((r) => [r.resource_name, pick(r, 'resource_type', 'resource_status', 'parent_resource')]),
      ),
    );
  },
  'file: get_file at depth reads the files of the request': runs(
    gathers({ outer: of('outer.yaml') }),
    sending({
      'outer.yaml': gathers({ inner: of('lib/inner.yaml') }),
      'lib/inner.yaml': says({ get_file: 'lib/boot.sh' }),
      'lib/boot.sh': 'echo deep\n',
    }),
  ),
  'file: resource_facade': runs(
    gathers(
      {
        full: of('facade.yaml', {}, { metadata: { stage: param('stage') }, deletion_policy: 'Retain' }),
        bare: of('facade.yaml'),
      },
      { parameters: { stage: typed('string', 'prod') } },
    ),
    sending({
      'facade.yaml': says(
        ['metadata', 'deletion_policy', 'update_policy'].map((resource_facade) => ({ resource_facade })),
      ),
    }),
  ),
  'file: five levels deep': runs(
    gathers({ r: of('1.yaml') }),
    sending({
      ...Object.fromEntries([1, 2, 3, 4].map((n) => [`${n}.yaml`, gathers({ r: of(`${n + 1}.yaml`) })])),
      '5.yaml': says('bottom'),
    }),
  ),
  'file: a failure inside fails the resource and the stack': async (t) => {
    const stack = await t.create(
      hot({}, { resources: { r: of('bad.yaml') } }),
      sending({ 'bad.yaml': hot({}, { resources: { inner: of('OS::Heat::TestResource', { fail: true }) } }) }),
    );
    t.see('status', stack.status);
    t.see('resources', Object.fromEntries((await stack.resources(1)).map((r) => [r.resource_name, r.resource_status])));
  },
  'refuses: file: it was not sent': runs(hot({}, { resources: { r: of('absent.yaml') } })),
  'refuses: file: a property that is no parameter': runs(
    gathers({ r: of('greeter.yaml', { name: 'ada', nmae: 'bob' }) }),
    sending({ 'greeter.yaml': greeter }),
  ),
  'refuses: file: a required property is missing': runs(
    gathers({ r: of('greeter.yaml') }),
    sending({ 'greeter.yaml': greeter }),
  ),
  'refuses: file: a property breaks the constraint of its parameter': runs(
    gathers({ r: of('greeter.yaml', { name: 'bartholomew' }) }),
    sending({ 'greeter.yaml': greeter }),
  ),
  'refuses: file: an attribute that is no output': runs(
    says(attr('r', 'colour'), { resources: { r: of('red.yaml') } }),
    sending(colours),
  ),
  // Heat answers 500 to a recursion that it finds before the create starts. A count that is known only later avoids that.
  'refuses: file: it includes itself without end': runs(
    hot(
      {},
      {
        resources: {
          n: holds(1),
          g: of('OS::Heat::ResourceGroup', {
            count: { yaql: { expression: 'int($.data)', data: attr('n', 'value') } },
            resource_def: of('loop.yaml'),
          }),
        },
      },
    ),
    sending({ 'loop.yaml': hot({}, { resources: { again: of('loop.yaml') } }) }),
  ),

  // resource_registry
  'registry: to a file, to a built-in type and along a chain': runs(
    gathers({ file: of('My::Red'), builtin: of('My::Value', { value: 1 }), chain: of('My::First') }),
    mapping(
      { 'My::Red': 'red.yaml', 'My::Value': 'OS::Heat::Value', 'My::First': 'My::Second', 'My::Second': 'My::Red' },
      colours,
    ),
  ),
  'registry: a wildcard renames a family': runs(
    gathers({ builtin: of('Short::Value', { value: 'v' }), file: of('Old::Paint') }),
    mapping({ 'Short::*': 'OS::Heat::*', 'Old::*': 'New::*', 'New::Paint': 'green.yaml' }, colours),
  ),
  'registry: OS::Heat::None switches a type or a family off': runs(
    gathers({ one: of('OS::Heat::TestResource', { fail: true }), family: of('Extra::Monitor', { any: 'thing' }) }),
    mapping({ 'OS::Heat::TestResource': 'OS::Heat::None', 'Extra::*': 'OS::Heat::None' }),
  ),
  'registry: a mapping for one resource comes first': runs(
    gathers({ plain: of('My::Paint'), special: of('My::Paint') }),
    mapping(
      {
        'My::Paint': 'red.yaml',
        resources: { special: { 'My::Paint': 'blue.yaml' }, absent: { 'My::Paint': 'green.yaml' } },
      },
      colours,
    ),
  ),
  'registry: a mapping for one resource inside a provider': runs(
    gathers({ left: of('room.yaml'), right: of('room.yaml') }),
    mapping(
      { 'My::Paint': 'red.yaml', resources: { right: { wall: { 'My::Paint': 'blue.yaml' } } } },
      { ...colours, 'room.yaml': gathers({ wall: of('My::Paint') }) },
    ),
  ),
  'registry: it reaches the members of a group': runs(
    gathers({ g: of('OS::Heat::ResourceGroup', { count: 2, resource_def: of('My::Greeter', { name: 'n%index%' }) }) }),
    mapping({ 'My::Greeter': 'greeter.yaml' }, { 'greeter.yaml': greeter }),
  ),
  'registry: a provider replaces a built-in type, and uses that type itself': runs(
    gathers({ r: of('OS::Heat::RandomString', { length: 6 }) }),
    mapping(
      { 'OS::Heat::RandomString': 'measured.yaml' },
      {
        'measured.yaml': says(
          { yaql: { expression: '$.data.len()', data: attr('real', 'value') } },
          {
            parameters: { length: typed('number', 1) },
            resources: { real: of('OS::Heat::RandomString', { length: param('length') }) },
          },
        ),
      },
    ),
  ),
  'registry: a resource shows its type as written': async (t) => {
    const stack = await t.create(
      gathers({ a: of('My::Red'), b: of('My::Value', { value: 1 }) }),
      mapping({ 'My::Red': 'red.yaml', 'My::Value': 'OS::Heat::Value' }, colours),
    );
    t.see('types', Object.fromEntries((await stack.resources()).map((r) => [r.resource_name, r.resource_type])));
  },
  'registry: null in a PATCH removes a mapping': async (t) => {
    const stack = await t.create(
      gathers({ r: of('OS::Heat::Value', { value: 'real' }) }),
      mapping({ 'OS::Heat::Value': 'OS::Heat::None' }),
    );
    t.see('before', await stack.outputs());
    t.see('status', await stack.act('PATCH', '', mapping({ 'OS::Heat::Value': null })));
    t.see('after', await stack.outputs());
  },
  'refuses: registry: a type mapped to null': runs(gathers({ r: of('My::Paint') }), mapping({ 'My::Paint': null })),
  'refuses: registry: a mapping to an unknown type': runs(
    hot({}, { resources: { r: of('My::Paint') } }),
    mapping({ 'My::Paint': 'My::Nothing' }),
  ),

  // Parameters from environments
  'environment: parameter_defaults reach every depth, and a property beats them': runs(
    gathers({ near: of('sized.yaml'), given: of('sized.yaml', { size: 'property' }), far: of('outer.yaml') }),
    sending(
      {
        'sized.yaml': sized,
        'outer.yaml': gathers({ inner: of('required.yaml') }),
        'required.yaml': echoes({ size: { type: 'string' } }),
      },
      { parameter_defaults: { size: 'defaults' } },
    ),
  ),
  'environment: parameters stay at the root': runs(
    hot(
      { root: param('size'), child: attr('r', 'value') },
      { parameters: { size: { type: 'string' } }, resources: { r: of('sized.yaml') } },
    ),
    sending({ 'sized.yaml': sized }, { parameters: { size: 'root only' } }),
  ),
  'environment: sent as YAML text': runs(
    gathers({ r: of('My::Sized') }),
    sending({ 'sized.yaml': sized }, 'resource_registry:\n  My::Sized: sized.yaml\nparameter_defaults:\n  size: 010\n'),
  ),
  'environment: later files win, entry by entry': runs(
    hot(
      { a: param('a'), b: param('b'), first: attr('first', 'value'), second: attr('second', 'value') },
      {
        parameters: { a: { type: 'string' }, b: { type: 'string' } },
        resources: { first: of('My::First'), second: of('My::Second') },
      },
    ),
    layered(
      [
        {
          parameters: { a: 'early', b: 'early' },
          resource_registry: { 'My::First': 'red.yaml', 'My::Second': 'red.yaml' },
        },
        { parameters: { b: 'late' }, resource_registry: { 'My::Second': 'blue.yaml' } },
      ],
      colours,
    ),
  ),
  'environment: parameters in an early file beat parameter_defaults in a late one': runs(
    sized,
    layered([{ parameters: { size: 'parameters' } }, { parameter_defaults: { size: 'defaults' } }]),
  ),
  'environment: without a strategy a later value overwrites': runs(settings, twoLayers(undefined)),
  'environment: the strategy merge': runs(settings, twoLayers({ default: 'merge' })),
  'environment: strategies for single parameters': runs(
    settings,
    twoLayers({ default: 'merge', text: 'overwrite', map: 'deep_merge' }),
  ),
  'refuses: environment: an unknown section': runs(sized, sending({}, { parameter_default: { size: 'x' } })),

  // Updates
  'update: an edited provider changes only what differs': updates(
    [app, mapping({ 'My::App': 'app.yaml' }, { 'app.yaml': service('one', 8, { old: of('OS::Heat::None') }) })],
    [app, mapping({ 'My::App': 'app.yaml' }, { 'app.yaml': service('two', 8, { young: of('OS::Heat::None') }) })],
  ),
  'update: an edit two levels down is found': updates(
    [
      gathers({ outer: of('outer.yaml') }),
      sending({
        'outer.yaml': gathers({ app: of('app.yaml') }),
        'app.yaml': service({ get_file: 'motd' }, 8),
        motd: 'one',
      }),
    ],
    [
      gathers({ outer: of('outer.yaml') }),
      sending({
        'outer.yaml': gathers({ app: of('app.yaml') }),
        'app.yaml': service({ get_file: 'motd' }, 9),
        motd: 'two',
      }),
    ],
  ),
  'update: a mapping moves to another file': updates(
    [app, mapping({ 'My::App': 'v1.yaml' }, { 'v1.yaml': service('one', 8) })],
    [app, mapping({ 'My::App': 'v2.yaml' }, { 'v2.yaml': service('two', 8) })],
  ),
  'update: a file name gives way to a mapping to the same file': updates(
    [gathers({ app: of('app.yaml') }), sending({ 'app.yaml': service('one', 8) })],
    [app, mapping({ 'My::App': 'app.yaml' }, { 'app.yaml': service('one', 8) })],
  ),
  'update: a mapping moves from OS::Heat::None to a file': updates(
    [app, mapping({ 'My::App': 'OS::Heat::None' })],
    [app, mapping({ 'My::App': 'app.yaml' }, { 'app.yaml': service('on', 8) })],
  ),
  'update: new parameter_defaults reach a provider and what depends on it': updates(
    [
      gathers({ r: of('sized.yaml'), user: holds(attr('r', 'value', 'size')) }),
      sending({ 'sized.yaml': sized }, { parameter_defaults: { size: 'small' } }),
    ],
    [
      gathers({ r: of('sized.yaml'), user: holds(attr('r', 'value', 'size')) }),
      sending({ 'sized.yaml': sized }, { parameter_defaults: { size: 'large' } }),
    ],
  ),

  // What a client learns about types
  'validate: show_nested gives the parameters of providers': async (t) => {
    const describe = (result) => ({
      ...pick(result, 'Type'),
      parameters: mapValues(result.Parameters, (parameter) => pick(parameter, 'Type', 'Default', 'MaxLength')),
      ...(result.NestedParameters && { nested: mapValues(result.NestedParameters, describe) }),
    });
    const body = {
      template: gathers({ outer: of('outer.yaml') }, { parameters: { top: typed('number', 1) } }),
      ...sending({
        'outer.yaml': gathers(
          { inner: of('greeter.yaml', { name: 'ada' }) },
          { parameters: { middle: typed('json', {}) } },
        ),
        'greeter.yaml': greeter,
      }),
    };
    for (const query of ['', '?show_nested=true']) {
      const { status, json } = await t.call('POST', `/validate${query}`, body);
      t.see(`validate${query}`, { status, ...describe(json) });
    }
  },
  'types: the schema of a type': async (t) => {
    const { status, json } = await t.call('GET', '/resource_types/OS::Heat::RandomString');
    t.see('type', { status, name: json.resource_type, support: json.support_status.status });
    t.see('length', pick(json.properties.length, 'type', 'default', 'required', 'update_allowed'));
    t.see(
      'range',
      json.properties.length.constraints.map((constraint) => constraint.range),
    );
    t.see('character_classes', {
      type: json.properties.character_classes.type,
      keys: Object.keys(json.properties.character_classes.schema['*'].schema).sort(),
    });
    t.see('value', json.attributes.value.type);
  },
  'types: a generated HOT template wraps its type': async (t) => {
    const { status, json } = await t.call('GET', '/resource_types/OS::Heat::RandomString/template?template_type=hot');
    t.see('status', status);
    t.see(
      'parameters',
      mapValues(pick(json.parameters, 'length', 'salt'), (parameter) => pick(parameter, 'type', 'default')),
    );
    t.see(
      'resources',
      Object.values(json.resources).map((r) => ({ type: r.type, length: r.properties.length })),
    );
    t.see('has the output value', 'value' in json.outputs);
  },
  'types: a generated template is CloudFormation-style by default': async (t) => {
    const { json } = await t.call('GET', '/resource_types/OS::Heat::RandomString/template');
    t.see('version', json.HeatTemplateFormatVersion);
    t.see('length', pick(json.Parameters.length, 'Type', 'Default', 'MinValue', 'MaxValue'));
    t.see(
      'resources',
      Object.values(json.Resources).map((r) => ({ type: r.Type, length: r.Properties.length })),
    );
  },
  'refuses: types: an unknown type': async (t) => {
    t.see('schema', (await t.call('GET', '/resource_types/My::Nothing')).status);
    t.see('template', (await t.call('GET', '/resource_types/My::Nothing/template')).status);
  },
};
