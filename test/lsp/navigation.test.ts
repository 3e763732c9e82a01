import { describe, expect, test } from 'vitest';
import { editor, HEAD } from './support.js';

// `§` stands where the name must change, and `old` where it must not.
function expectRename(template, name = 'main.yaml') {
  const open = editor();
  for (const text of [template, `\ufeff${template.replaceAll('\n', '\r\n')}`]) {
    for (const { index } of text.matchAll(/§/g)) {
      const marked = `${text.slice(0, index)}o‸ld${text.slice(index + 1)}`.replaceAll('§', 'old');
      expect(open(marked, name).rename('né')).toEqual({ [name]: text.replaceAll('§', 'né') });
    }
  }
}

describe('rename', () => {
  test('a resource', () =>
    expectRename(`${HEAD}parameters:
  old: {type: json, default: {get_resource: old}}
resources:
  §: {type: OS::Heat::None} # old
  a: &shared
    type: OS::Heat::None
    depends_on: §
    properties:
      😀é: [old, {get_resource: "§"}, {get_param: old}, {get_attr: ['§', old, old]}]
      data: {get_resource: old, other: 1}
      under: [
  {get_resource: §}]
  b:
    <<: *shared
    depends_on:
      - a
      - § # why
outputs:
  old:
    value:
      get_attr:
        - §
`));

  test('a parameter', () =>
    expectRename(`${HEAD}parameter_groups: [{label: old, parameters: [§]}]
parameters:
  §: {type: json}
conditions:
  old: {equals: [{get_param: §}, old]}
resources:
  old: {type: OS::Heat::None, properties: {old: {get_param: [§, old]}}}
`));

  test('a condition', () =>
    expectRename(`${HEAD}conditions:
  §: true
  b: {and: [§, {not: §}, {or: [§, {equals: [old, old]}]}]}
resources:
  a: {type: OS::Heat::None, condition: §, properties: {condition: old, x: {not: old}, y: {if: [§, old, old]}}}
outputs:
  a: {condition: {not: §}, value: {if: [{not: §}, 1, 2]}}
`));

  test("in CloudFormation's style", () => {
    expectRename(`AWSTemplateFormatVersion: 2010-09-09
Resources:
  §: {Type: OS::Heat::None}
  a:
    Type: OS::Heat::None
    DependsOn: [§]
    Properties:
      a: !Ref §
      b: !GetAtt §.old
      c: !GetAtt [§, old]
      d: !Sub |
        old \${§} \${ §.old } \${!old}
      e: {Fn::Sub: ['\${old}', {old: {Ref: §}}]}
`);
    const json = {
      AWSTemplateFormatVersion: '2010-09-09',
      Conditions: { '§': true, b: { 'Fn::Not': [{ Condition: '§' }] } },
      Resources: { old: { Type: 'T', Condition: '§', Properties: { a: { 'Fn::If': ['§', { Ref: 'old' }, 1] } } } },
    };
    expectRename(JSON.stringify(json), 'main.json');
    expectRename(JSON.stringify(json, null, '\t'), 'main.json');
  });

  test.each([
    ['parameter', 'parameters: {§: {type: string}}\noutputs: {old: {value: {get_param: §}}}', '§', 'old'],
    ['output', 'parameters: {old: {type: string}}\noutputs: {§: {value: {get_param: old}}}', 'old', '§'],
  ])("a nested template's %s, in the templates that use it", (_, child, property, attribute) => {
    const parent = `${HEAD}resources:
  a: {type: lib/child.yaml, properties: {${property}: 1}}
  b: {type: My::Child, properties: {${property}: {get_attr: [a, ${attribute}]}}}
  c: {type: OS::Heat::ResourceGroup, properties: {resource_def: {type: My::Child, properties: {${property}: 1}}}}
  d: {type: OS::Heat::None, properties: {old: [{get_attr: [c, ${attribute}]}, {get_attr: [c, resource.0.${attribute}]}]}}
`;
    const open = editor({
      'parent.yaml': parent.replaceAll('§', 'old'),
      'env.yaml': 'resource_registry: {My::Child: lib/child.yaml}',
    });
    expect(open(HEAD + child.replace('§', '‸§').replaceAll('§', 'old'), 'lib/child.yaml').rename('x1')).toEqual({
      'lib/child.yaml': HEAD + child.replaceAll('§', 'x1'),
      'parent.yaml': parent.replaceAll('§', 'x1'),
    });
  });

  test('is refused where it would change something else, or miss something', () => {
    const rename = (more, to) => () => editor()(`${HEAD}resources:\n  ‸a: {type: T}\n  b:\n    ${more}`).rename(to);
    expect(rename('type: T', 'b')).toThrow('already exists');
    expect(rename('type: T', 'x: y')).toThrow('only letters');
    expect(rename('type: T', 'yes')).toThrow('as text');
    expect(rename('depends_on: [a', 'c')).toThrow('syntax error');
    expect(rename('depends_on: &name a\n    description: *name', 'c')).toThrow('something else');
  });
});

describe('hover and definition', () => {
  const child = `${HEAD}parameters:\n  zone: {type: string, description: Where <b>it</b> runs.}\noutputs:\n  host: {value: h}\n`;
  const files = {
    'lib/child.yaml': child,
    'boot.sh': '',
    'env.yaml': 'resource_registry: {My::Child: lib/child.yaml}',
  };
  const text = `${HEAD}parameters:
  key: {type: string, default: hunter2, hidden: true}
resources:
  db: {type: My::Child, properties: {zone: {get_param: key}}}
  vm: {type: OS::Nova::Server, properties: {key_name: {get_attr: [db, host]}, user_data: {get_file: boot.sh}}}
outputs:
  ip: {value: {get_attr: [vm, first_address]}}
`;
  const at = (word) => editor(files)(text.replace(word, `‸${word}`));

  test.each([
    ['My::Child', 'lib/child.yaml:0:0', 'Required properties: zone'],
    ['zone', 'lib/child.yaml:2:2', 'Where \\<b\\>it'],
    ['host', 'lib/child.yaml:4:2', 'output'],
    ['key}', 'main.yaml:2:2', '(parameter; string)'],
    ['db,', 'main.yaml:4:2', 'My::Child'],
    ['key_name', undefined, 'A change replaces the resource'],
    ['first_address', undefined, 'attribute'],
    ['get_attr', undefined, 'Gives an attribute'],
  ])('%s', (word, place, about) => {
    expect(at(word).definition()).toBe(place);
    expect(at(word).hover()).toContain(about);
  });

  test('files and references', () => {
    expect(at('boot.sh').definition()).toBe('boot.sh:0:0');
    expect(at('db:').references()).toEqual(['main.yaml:5:66']);
  });
});
