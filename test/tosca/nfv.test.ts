import { expect, test } from 'vitest';
import { aspect, descriptor, link, point, policy, storage, vdu } from './nfv-support.js';
import { errorsOf, flavor, image, solved } from './support.js';

test('a VDU gets the smallest flavor that fits, and the image with its checksum', async () => {
  const wanted = { name: 'router', checksum: { algorithm: 'sha-512', hash: 'AB' }, min_disk: '30 GB' };
  const images = [
    image('router', { os_hash_algo: 'sha512', os_hash_value: 'cd' }),
    image('renamed', { os_hash_algo: 'sha512', os_hash_value: 'ab' }),
  ];
  const { resources } = await solved(descriptor({ a: vdu(wanted, { properties: { boot_data: 'hello' } }) }), {
    offer: { images },
  });
  expect(resources.a.properties).toMatchObject({
    flavor: 'medium',
    image: 'renamed',
    user_data: 'hello',
    user_data_format: 'RAW',
  });
});

test('an image of the right name but another checksum is taken with a warning', async () => {
  const wanted = { name: 'router', checksum: { algorithm: 'sha-512', hash: 'ab' } };
  const images = [image('router', { os_hash_algo: 'sha512', os_hash_value: 'cd' })];
  const { warnings } = await solved(descriptor({ a: vdu(wanted) }), { offer: { images } });
  expect(warnings).toMatchObject([{ message: expect.stringContaining('another checksum') }]);
});

test('extra specs narrow the flavor', async () => {
  const compute = { compute_requirements: { nova_extra_specs: '{"hw:cpu_policy": dedicated}' } };
  const flavors = [
    flavor('plain', 1, 512, 1),
    { ...flavor('pinned', 2, 512, 1), extra_specs: { 'hw:cpu_policy': 'dedicated' } },
  ];
  const { resources } = await solved(descriptor({ a: vdu('jammy', { compute }) }), { offer: { flavors } });
  expect(resources.a.properties.flavor).toBe('pinned');
});

test('a VDU with no image boots from the storage that has one', async () => {
  const requirements = [{ virtual_storage: 'data' }, { virtual_storage: 'root' }];
  const { resources } = await solved(
    descriptor({ a: vdu(undefined, { requirements }), data: storage(), root: storage('jammy') }),
  );
  expect(resources.root.properties).toEqual({ size: 1, image: 'jammy' });
  expect(resources.a.properties.image).toBeUndefined();
  expect(resources.a.properties.block_device_mapping_v2).toEqual([
    { volume_id: { get_resource: 'data' }, boot_index: -1 },
    { volume_id: { get_resource: 'root' }, boot_index: 0 },
  ]);
});

test('connection points come in their order, with their security rules and the networks that are given', async () => {
  const nodes = {
    a: vdu('jammy'),
    inner: point('a', 'net', { order: 1 }),
    outer: point('a', null, { order: 0 }),
    net: link('10.9.0.0/24'),
  };
  const policies = [policy('SecurityGroupRule', { port_range_min: 22, port_range_max: 22 }, 'outer')];
  const { resources, parameters } = await solved(descriptor(nodes, { policies }), {
    inputs: { outer_network: 'edge' },
  });
  expect(resources.a.properties.networks.map(({ port }) => port.get_resource)).toEqual(['outer', 'inner']);
  expect(resources.outer.properties).toEqual({
    network: { get_param: 'outer_network' },
    security_groups: [{ get_resource: 'outer_security_group' }],
  });
  expect(parameters.outer_network.default).toBe('edge');
  expect(resources.outer_security_group.properties.rules).toEqual([
    { direction: 'ingress', ethertype: 'IPv4', protocol: 'tcp', port_range_min: 22, port_range_max: 22 },
  ]);
  expect(resources.inner.depends_on).toEqual(['net_subnet']);
});

test("a link's bitrate is limited on request, and otherwise a warning says that it is not", async () => {
  const template = descriptor({ net: link('10.9.0.0/24', 2e6) });
  const { resources, warnings } = await solved(template);
  expect(Object.keys(resources)).toEqual(['net', 'net_subnet']);
  expect(warnings).toMatchObject([{ message: expect.stringContaining('not enforced') }]);
  const asked = await solved(template, { inputs: { limit_bitrates: 'true' } });
  expect(asked.resources.net_bandwidth.properties.max_kbps).toBe(2000);
});

test.each([
  ['AffinityRule', 'east east'],
  ['AntiAffinityRule', 'east west'],
])('%s with the scope zone uses the given zones', async (type, zones) => {
  const template = descriptor(
    { a: vdu('jammy'), b: vdu('jammy') },
    { policies: [policy(type, { scope: 'zone' }, 'a', 'b')] },
  );
  const { resources } = await solved(template, { inputs: { zones: 'east, west' } });
  expect([resources.a, resources.b].map(({ properties }) => properties.availability_zone).join(' ')).toBe(zones);
});

test.each([
  [{}, 1],
  [{ instantiation_level: 'large' }, 5],
])('an aspect is a group, whose size the instantiation level gives: %j', async (inputs, size) => {
  const levels = { small: {}, large: { scale_info: { work: { scale_level: 2 } } } };
  const policies = [...aspect(2, 'a'), policy('InstantiationLevels', { levels, default_level: 'small' })];
  const { resources } = await solved(
    descriptor({ a: vdu('jammy', { max: 9 }), b: vdu('jammy', { min: 2 }) }, { policies }),
    { inputs },
  );
  expect(resources.work_group.properties).toMatchObject({ min_size: 1, max_size: 5, desired_capacity: size });
  expect(resources.work_scale_in.properties.scaling_adjustment).toBe(-2);
  expect(resources.b_group.properties).toMatchObject({ min_size: 2, max_size: 2 });
  expect(resources.b_scale_out).toBeUndefined();
});

test("a package's deployment flavour is chosen by its id", async () => {
  const type = 'tosca.nodes.nfv.VNF';
  const flavour = (flavour_id, cpus) =>
    descriptor(
      { VNF: { type, interfaces: { Vnflcm: { instantiate: [] } } }, a: vdu('jammy', { cpus }) },
      { substitution_mappings: { node_type: type, properties: { flavour_id } } },
    );
  const files = { 'small.yaml': flavour('small', 1), 'big.yaml': flavour('big', 4) };
  const top = descriptor(
    { VNF: { type, properties: { flavour_id: { get_input: 'flavour' } } } },
    { inputs: { flavour: { type: 'string' } } },
    { imports: ['https://example.test/etsi_nfv_sol001_vnfd_types.yaml', ...Object.keys(files)] },
  );
  const { resources, warnings } = await solved(top, { files, inputs: { flavour: 'big' } });
  expect(resources).toEqual({
    VNF_a: expect.objectContaining({ properties: expect.objectContaining({ flavor: 'large' }) }),
  });
  expect(warnings).toEqual([]);
  expect((await errorsOf(top, { files, inputs: { flavour: 'huge' } }))[0].message).toContain('only small, big');
});

test.each([
  ['an uploaded image', { a: vdu('absent') }],
  ['nfvi_constraints', { a: vdu('jammy', { properties: { nfvi_constraints: ['rack'] } }) }],
  ['tosca.nodes.nfv.VipCp', { vip: { type: 'tosca.nodes.nfv.VipCp' } }],
  [
    'runs on the orchestrator',
    { v: { type: 'tosca.nodes.nfv.VNF', interfaces: { Vnflcm: { instantiate_end: 'run.sh' } } } },
  ],
  ['with the scope zone', { a: vdu('jammy') }, [policy('AntiAffinityRule', { scope: 'zone' }, 'a')]],
  ['VDUs differ', { a: vdu('jammy'), b: vdu('jammy', { min: 2 }) }, aspect(1, 'a', 'b')],
  [
    'does not allow',
    { a: vdu('jammy') },
    [policy('VduInitialDelta', { initial_delta: { number_of_instances: 4 } }, 'a')],
  ],
])('a descriptor is refused at its line: %s', async (text, nodes, policies) => {
  const [error] = await errorsOf(descriptor(nodes, { policies }));
  expect(error).toMatchObject({ message: expect.stringContaining(text), file: 'main.yaml' });
  expect(error.line).toBeGreaterThan(6);
});
