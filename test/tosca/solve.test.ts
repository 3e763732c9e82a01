import fc from 'fast-check';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { attempt, compute, errorsOf, flavor, hostWith, image, service, software, solved } from './support.js';

test('the smallest flavor that fits is chosen, and a comment says why', async () => {
  const hot = await solved(
    service({ server: compute({ mem_size: '4 GB' }, { distribution: 'Ubuntu', version: '22.04' }) }),
  );
  expect(hot.resources.server.properties).toMatchObject({ flavor: 'medium', image: 'jammy' });
  expect(hot.text).toMatch(/# flavor: medium .*the smallest of 2 that fit\. It meets: mem_size/);
});

test('the first flavor that fits one server would leave the other no room, so another is found', async () => {
  const offer = { flavors: [flavor('roomy', 1, 8192, 20), flavor('busy', 2, 2048, 20)] };
  const template = service({ first: compute({ mem_size: '2 GB' }), second: compute({ mem_size: '8 GB' }) });
  expect((await solved(template, { offer })).choices['first.flavor']).toBe('roomy');
  const hot = await solved(template, { offer: { ...offer, room: { ram: 10_240 } } });
  expect(hot.choices).toMatchObject({ 'first.flavor': 'busy', 'second.flavor': 'roomy' });
  expect(hot.text).toMatch(/busy .*: roomy .* fits[#\s]+alone/s);
});

const sockets = {
  capability_types: { Socket: { properties: { volts: { type: 'integer' } } } },
  node_types: {
    Panel: { capabilities: { socket: { type: 'Socket', occurrences: [0, 1] } } },
    Lamp: { requirements: [{ socket: 'Socket' }] },
  },
};
const panel = (volts) => ({ type: 'Panel', capabilities: { socket: { properties: { volts } } } });
const lamp = (volts) => ({
  type: 'Lamp',
  requirements: [
    {
      socket: { node_filter: { capabilities: [{ socket: { properties: [{ volts: { greater_or_equal: volts } }] } }] } },
    },
  ],
});

test('the first target that fits is left for the later node that has no other', async () => {
  const hot = await solved(
    service({ strong: panel(230), weak: panel(110), easy: lamp(100), picky: lamp(200) }, {}, sockets),
  );
  expect(hot.choices).toEqual({ 'easy.socket': 'weak.socket', 'picky.socket': 'strong.socket' });
});

test("an image's minimums bear on the flavor", async () => {
  const offer = { images: [image('ubuntu-24.04', { min_ram: 4096 }), image('ubuntu-22.04')] };
  expect((await solved(service({ s: compute() }), { offer })).choices).toMatchObject({
    's.image': 'ubuntu-22.04',
    's.flavor': 'tiny',
  });
  expect((await solved(service({ s: compute({}, { version: '24.04' }) }), { offer })).choices['s.flavor']).toBe(
    'medium',
  );
});

test('prices come before sizes, and a flavor with no price is not chosen', async () => {
  const prices = { flavors: new Map(Object.entries({ small: 0.03, large: 0.02 })) };
  expect((await solved(service({ s: compute() }), { prices })).choices['s.flavor']).toBe('large');
});

test('open hosts share a new server, unless a policy keeps them apart', async () => {
  const nodes = {
    a: software(hostWith({ num_cpus: { in_range: [2, 4] } })),
    b: software(hostWith({ mem_size: { equal: '8 GB' } })),
  };
  expect((await solved(service(nodes))).choices).toMatchObject({ 'b.host': 'a_host.host', 'a_host.flavor': 'large' });
  const policies = [{ apart: { type: 'tosca.policies.Placement.AntiColocate', targets: ['a', 'b'] } }];
  const { resources } = await solved(service(nodes, { policies }));
  expect([resources.a_host, resources.b_host].map(({ properties }) => properties)).toMatchObject([
    { flavor: 'medium', scheduler_hints: { group: { get_resource: 'apart' } } },
    { flavor: 'large', scheduler_hints: { group: { get_resource: 'apart' } } },
  ]);
  expect(resources.apart.properties.policies).toEqual(['anti-affinity']);
});

test('an open requirement does not close a cycle', async () => {
  const top = { node_types: { Step: { derived_from: 'SoftwareComponent' } } };
  const step = (...requirements) => ({ ...software('s', undefined, ...requirements), type: 'Step' });
  const nodes = { s: compute(), after: step({ dependency: 'open' }), open: step({ dependency: 'Step' }), free: step() };
  expect((await solved(service(nodes, {}, top))).choices['open.dependency']).toBe('free.feature');
});

const substitute = (host, more = {}) =>
  service(
    {
      vm: compute(host),
      engine: software('vm', { create: { implementation: 'run.sh', inputs: { n: { get_input: 'size' } } } }),
    },
    {
      inputs: { size: { type: 'integer' } },
      outputs: { where: { value: { get_attribute: ['vm', 'private_address'] } } },
      substitution_mappings: {
        node_type: 'Queue',
        properties: { depth: ['size'] },
        attributes: { address: ['where'] },
        ...more,
      },
    },
  );
const queue = (depth) =>
  service(
    {
      queue: { type: 'Queue', directives: ['substitute'], properties: { depth } },
      app: software('s', undefined, { dependency: 'queue' }),
      s: compute(),
    },
    { outputs: { address: { value: { get_attribute: ['queue', 'address'] } } } },
    {
      imports: ['big.yaml', 'lean.yaml'],
      node_types: {
        Queue: { properties: { depth: { type: 'integer' } }, attributes: { address: { type: 'string' } } },
      },
    },
  );

test('the cheapest substitute whose filter passes stands in for an abstract node', async () => {
  const substitution_filter = { properties: [{ depth: { less_than: 100 } }] };
  const files = { 'big.yaml': substitute({ num_cpus: 4 }), 'lean.yaml': substitute({}, { substitution_filter }) };
  const { choices, resources, outputs } = await solved(queue(5), { files });
  expect(choices).toMatchObject({ 'queue.substitute': 'lean.yaml', 'queue_vm.flavor': 'tiny' });
  expect(resources.queue_engine_create_deploy.properties.input_values).toEqual({ n: 5 });
  expect(resources.app_create_deploy.depends_on).toContain('queue_engine_create_deploy');
  expect(outputs.address.value.get_attr[0]).toBe('queue_vm');
  expect((await solved(queue(500), { files })).choices).toMatchObject({
    'queue.substitute': 'big.yaml',
    'queue_vm.flavor': 'large',
  });
});

test("a substituted node's endpoint has the address of the server behind it", async () => {
  const substitution_mappings = { node_type: 'Api', capabilities: { api: ['vm', 'endpoint'] } };
  const files = { 'api.yaml': service({ vm: compute() }, { substitution_mappings }) };
  const outputs = { address: { value: { get_attribute: ['shop', 'api', 'ip_address'] } } };
  const top = { imports: ['api.yaml'], node_types: { Api: { capabilities: { api: 'Endpoint' } } } };
  const hot = await solved(service({ shop: { type: 'Api' } }, { outputs }, top), { files });
  expect(hot.outputs.address.value.get_attr[0]).toBe('shop_vm');
});

test('earlier choices are kept while they fit, and only those that do not are changed', async () => {
  const earlier = { 'a.flavor': 'large', 'a.image': 'jammy', 'b.flavor': 'tiny' };
  const { choices } = await solved(service({ a: compute(), b: compute({ num_cpus: 2 }) }), { earlier });
  expect(choices).toMatchObject({ 'a.flavor': 'large', 'a.image': 'jammy', 'b.flavor': 'medium' });
});

test('an image is kept when a newer one takes its name, and a choice that must change is a warning', async () => {
  const offer = { images: [image('debian', { id: 'new' }), image('debian', { id: 'old' })] };
  const earlier = { 's.image': 'old', 's.flavor': 'tiny' };
  const { resources, warnings } = await solved(service({ s: compute({ num_cpus: 2 }) }), { offer, earlier });
  expect(resources.s.properties.image).toBe('old');
  expect(warnings).toMatchObject([{ message: 's.flavor was tiny, which no longer fits. It becomes medium' }]);
});

test('with no solution, only the constraints that conflict are named, with their lines and the nearest offer', async () => {
  const template = `tosca_definitions_version: tosca_simple_yaml_1_0
topology_template:
  node_templates:
    server:
      type: Compute
      capabilities:
        host:
          properties:
            num_cpus: 2
            mem_size: 1 GB
            disk_size: 70 GB
`;
  const offer = { flavors: [flavor('quick', 2, 2048, 60), flavor('deep', 1, 2048, 100), flavor('poor', 1, 512, 1)] };
  const errors = await errorsOf(template, { offer });
  expect(errors.map(({ line }) => line)).toEqual([9, 11]);
  expect(errors[0].suggestion).toContain('The nearest offer is quick');
  const overQuota = await errorsOf(template, { offer: { room: { cores: 3, ram: 99_999 } } });
  expect(overQuota.map(({ message }) => message)).toEqual([
    expect.stringContaining('room for 3 cores'),
    expect.stringContaining('disk_size'),
  ]);
});

test('the nearest image is one of the same system', async () => {
  const [error] = await errorsOf(service({ s: compute({}, { distribution: 'ubuntu', version: '12.04' }) }));
  expect(error.suggestion).toContain('ubuntu');
});

const product = (lists) =>
  lists.reduce((all, list) => all.flatMap((start) => list.map((item) => [...start, item])), [[]]);
const lexically = (a, b) => a.map((value, index) => value - b[index]).find(Boolean) ?? 0;

test('the solver agrees with brute force', async () => {
  const small = (max) => fc.integer({ min: 1, max });
  const problems = fc.record({
    flavors: fc.array(fc.record({ vcpus: small(4), gib: small(4), disk: small(5), price: small(9) }), {
      minLength: 2,
      maxLength: 4,
    }),
    minimums: fc.array(small(3), { minLength: 1, maxLength: 2 }),
    servers: fc.array(small(3), { minLength: 1, maxLength: 2 }),
    apps: fc.array(fc.record({ low: small(2), high: fc.integer({ min: 2, max: 4 }) }), { maxLength: 2 }),
    room: fc.record({ cores: fc.integer({ min: 2, max: 12 }), gib: fc.integer({ min: 2, max: 12 }) }),
    apart: fc.boolean(),
    priced: fc.boolean(),
  });
  const outcomes = new Set();
  const agrees = fc.asyncProperty(problems, async ({ flavors, minimums, servers, apps, room, apart, priced }) => {
    const costOf = (taken) =>
      [priced ? 'price' : 'none', 'vcpus', 'gib', 'disk'].map((key) =>
        taken.reduce((sum, each) => sum + (each[key] ?? 0), 0),
      );
    /** `taken` has a flavor for each server, written ones first, and `hosts` the server of each app. */
    const holds = (taken, hosts) =>
      servers.every((cpus, index) => taken[index].vcpus >= cpus) &&
      taken.every(({ gib }) => gib >= Math.min(...minimums)) &&
      apps.every(({ low, high }, index) => taken[hosts[index]].gib >= low && taken[hosts[index]].gib <= high) &&
      (!apart || new Set(hosts).size === hosts.length) &&
      costOf(taken)[1] <= room.cores &&
      costOf(taken)[2] <= room.gib;
    const costs = Array.from({ length: apps.length + 1 }, (_, added) =>
      product(Array(servers.length + added).fill(flavors)),
    )
      .flat()
      .filter((taken) => product(apps.map(() => [...taken.keys()])).some((hosts) => holds(taken, hosts)))
      .map(costOf);

    const nodes = Object.fromEntries([
      ...servers.map((num_cpus, index) => [`s${index}`, compute({ num_cpus })]),
      ...apps.map(({ low, high }, index) => [
        `a${index}`,
        software(hostWith({ mem_size: { in_range: [`${low} GiB`, `${high} GiB`] } })),
      ]),
    ]);
    const targets = apps.map((_, index) => `a${index}`);
    const policies = apart && apps.length > 0 ? [{ apart: { type: 'AntiColocate', targets } }] : [];
    const { hot, diagnostics } = await attempt(service(nodes, { policies }), {
      offer: {
        flavors: flavors.map(({ vcpus, gib, disk }, index) => flavor(`f${index}`, vcpus, gib * 1024, disk)),
        images: minimums.map((gib, index) => image(`i${index}`, { min_ram: gib * 1024 })),
        room: { cores: room.cores, ram: room.gib * 1024 },
      },
      prices: priced ? { flavors: new Map(flavors.map(({ price }, index) => [`f${index}`, price / 100])) } : undefined,
    });
    outcomes.add(costs.length > 0);
    if (costs.length === 0) return void expect([hot, diagnostics[0].code]).toEqual([undefined, 'no-solution']);
    const { resources } = load(hot.text);
    const names = Object.keys(resources).filter((name) => resources[name].type === 'OS::Nova::Server');
    names.sort((a, b) => a.endsWith('_host') - b.endsWith('_host') || a.localeCompare(b));
    const taken = names.map((name) => flavors[resources[name].properties.flavor.slice(1)]);
    const hosts = targets.map((name) =>
      names.indexOf(resources[`${name}_create_deploy`].properties.server.get_resource),
    );
    expect(holds(taken, hosts)).toBe(true);
    expect(costOf(taken)).toEqual(costs.sort(lexically)[0]);
  });
  await fc.assert(agrees, { seed: 10, numRuns: 100 });
  expect(outcomes.size).toBe(2);
}, 120_000);
