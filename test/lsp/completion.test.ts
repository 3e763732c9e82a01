import { expect, test } from 'vitest';
import { editor, HEAD } from './support.js';

const START = `${HEAD}parameters:
  size: {type: number}
conditions:
  big: {equals: [{get_param: size}, 9]}
resources:
  net: {type: OS::Neutron::Net}
  child: {type: child.yaml}
  server:
`;
const END = '\n  later:\n    type: OS::Heat::None\n';
const SERVER = '    type: OS::Nova::Server\n    properties:\n';
const FILES = {
  'child.yaml': `${HEAD}parameters: {zone: {type: string}}\noutputs: {host: {value: h}}\n`,
  'env.yaml': 'resource_registry:\n  My::Child: child.yaml\n',
};

const CASES = [
  ['    type: ‸', ['OS::Nova::Server', 'child.yaml', 'My::Child', 'AWS::S3::Bucket']],
  ['    type: OS::‸', ['OS::Nova::Server']],
  ['    type: "OS::No‸', ['OS::Nova::Server']],
  ['    ty‸', ['type', 'depends_on']],
  [`${SERVER}      ‸`, ['flavor', 'get_param']],
  [`${SERVER}      image: a\n      fl‸\n      name: b`, ['flavor'], ['image', 'get_param']],
  ['    properties:\n      fl‸\n    type: OS::Nova::Server', ['flavor']],
  [`${SERVER}      networks:\n        - ‸`, ['port', 'subnet']],
  [`${SERVER}      networks:\n        - subnet: a\n          f‸`, ['fixed_ip'], ['subnet']],
  [`${SERVER}      networks: [{su‸`, ['subnet']],
  [`${SERVER}      networks: {if: [big, [{‸}]]}`, ['subnet']],
  [`${SERVER}      user_data_format: ‸`, ['RAW']],
  [`${SERVER}      name: {get_‸`, ['get_param'], ['equals']],
  [`${SERVER}      name: {get_param: ‸`, ['size', 'OS::stack_name'], ['net']],
  [`${SERVER}      name:\n        get_resource: n‸`, ['net', 'later'], ['server', 'size']],
  [`${SERVER}      name: {get_attr: [‸`, ['net']],
  [`${SERVER}      name: {get_attr: [net, ‸]}`, ['subnets']],
  [`${SERVER}      name:\n        get_attr:\n          - child\n          - ‸`, ['host']],
  [`${SERVER}      name: {if: [‸`, ['big']],
  [`${SERVER}      image: {get_param: [\n      flavor: "a\n      name: {get_resource: ‸}`, ['net']],
  [`${SERVER}      name: {get_resource: ‸}\n      image: {get_param: size\n      flav`, ['net', 'later']],
  [`${SERVER}      name: '😀é' # ‸`, []],
  [`${SERVER}      user_data: |\n        ‸`, []],
  ['    depends_on: [net, ‸', ['later']],
  ['    depends_on:\n      - ‸', ['later']],
  ['    condition: {not: ‸}', ['big']],
  ['    type: child.yaml\n    properties: {‸}', ['zone']],
  ['    type: My::Child\n    properties:\n      ‸', ['zone']],
  [
    '    type: OS::Heat::ResourceGroup\n    properties:\n      resource_def: {type: child.yaml, properties: {‸',
    ['zone'],
  ],
  ['    type: OS::Heat::ResourceGroup\n    update_policy:\n      ‸', ['rolling_update']],
];

test.each(CASES)('completes %j', (typed, wanted, unwanted = []) => {
  const open = editor(FILES);
  const text = START + typed + END;
  for (const variant of [text, `\ufeff${text.replaceAll('\n', '\r\n')}`]) {
    const labels = open(variant).labels();
    expect(labels).toEqual(wanted.length > 0 ? expect.arrayContaining(wanted) : []);
    expect(labels.filter((label) => unwanted.includes(label))).toEqual([]);
  }
});

test.each([
  ['"Type": "AWS::EC2::Instance",\n"Properties": {\n"Im‸\n"KeyName": "k"\n}\n}}}', 'ImageId'],
  ['"Type": "AWS::EC2::Instance",\n"Properties": {\n"Im‸"\n"KeyName": "k"\n}\n}}}', 'ImageId'],
  ['"Type": "AWS::‸\n"Properties": {}\n}}}', 'AWS::EC2::Instance'],
  ['"Type": "AWS::EC2::Instance",\n"Properties": {\n"KeyName":{"Ref":"‸', 'Key'],
])('completes JSON: %j', (typed, label) => {
  const start = '{\n"AWSTemplateFormatVersion": "2010-09-09",\n"Parameters": {"Key": {}},\n"Resources": {"a": {\n';
  expect(editor()(start + typed, 'main.json').labels()).toContain(label);
});

test('a completion replaces the whole word, and a key gets one colon', () => {
  const open = editor();
  const start = `${HEAD}resources:\n  😀: `;
  expect(open(`${start}{type: OS::No‸va::X}`).accept('OS::Nova::Server')).toBe(`${start}{type: OS::Nova::Server}`);
  expect(open(`${start}{ty‸`).accept('type')).toBe(`${start}{type: `);
  expect(open(`${start}{ty‸: a}`).accept('type')).toBe(`${start}{type: a}`);
});

test('completes sections, versions and environments, and nothing in other YAML', () => {
  const open = editor(FILES);
  expect(open(`${HEAD}res‸`).labels()).toContain('resources');
  expect(open('heat_template_version: ‸').labels()).toContain('wallaby');
  expect(open('he‸').labels()).toEqual([HEAD.trim()]);
  expect(open('resource_registry:\n  My::Own: ‸', 'other.yaml').labels()).toContain('child.yaml');
  expect(open('resources:\n  a:\n    type: ‸').labels()).toEqual([]);
});
