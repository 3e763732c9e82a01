// Each of heat-translator's NFV descriptors solves to the kinds of resource and the ordering that its tests expect, or
// differs as `DIFFERENT` says. With --cloud, one of them instead goes up on that cloud, scales and comes down.
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { load } from 'js-yaml';
import { useCloud } from '../../dist/testing.js';
import { Tally } from '../support/tally.js';
import { comesAfter, convect, faultsOf, faultsOfSeeding, kindsOf, needsOf, state } from './solving.js';
import { CORPUS } from './support.js';

const DATA = `${CORPUS}nfv/openstack+heat-translator/samples/tests/data/`;
const EXPECTED = `${DATA}hot_output/etsi_nfv/`;
const IMAGE = 'cirros-0.4.0-x86_64-disk';
const SEED = {
  flavors: [
    {
      name: 'vf',
      vcpus: 1,
      ram: 512,
      disk: 1,
      extra_specs: { 'pci_passthrough:alias': 'vf:1', 'hw:cpu_policy': 'shared' },
    },
  ],
  images: [{ name: IMAGE }],
};
const [GROUP, POLICY] = ['OS::Nova::ServerGroup', 'OS::Heat::ScalingPolicy'];
/** heat-translator leaves out what it cannot translate, where Convect gives an error. */
const DIFFERENT = {
  scaling_non_deltas_in_aspect_delta: { error: 'has no delta' },
  vdu_affinity_with_unsupported_scope: { error: 'with the scope zone_group' },
  vdu_with_invalid_compute_requirements: { error: 'nova_extra_specs must be a map' },
  vdu_with_logical_node: { error: 'logical_node' },
  vdu_with_unsupported_storage: { error: 'not block storage' },
  vl_with_unsupported_protocol: { error: 'the layer protocol mpls' },
  vdu_affinity_with_unsupported_targets: { added: [GROUP, GROUP] },
  scaling_non_target_vdu_in_aspect_delta: { dropped: POLICY },
};

const descriptorOf = (name) => `${DATA}etsi_nfv/tosca_nfv_${name}.yaml`;
const resourcesIn = (file) => load(readFileSync(file, 'utf8')).resources ?? {};

function faultsOfOrder(theirFile, ourFile, dropped) {
  const [theirs, ours] = [theirFile, ourFile].map(resourcesIn);
  const isKept = (name) => !dropped.includes(theirs[name]?.type);
  const ourName = (name) =>
    [name, `${name}_group`, name.replace(/_group$/, ''), name.replace('qospolicy', 'qos_policy')].find(
      (each) => ours[each],
    );
  return Object.keys(theirs)
    .filter(isKept)
    .flatMap((name) => {
      if (!ourName(name)) return [`${name} is missing.`];
      const faults = needsOf(theirs[name])
        .filter((other) => isKept(other) && !comesAfter(ours, ourName(name), ourName(other)))
        .map((other) => `${name} does not come after ${other}.`);
      const [theirMember, ourMember] = [theirs[name], ours[ourName(name)]].map(
        (each) => each.properties?.resource?.type,
      );
      if (!theirMember) return faults;
      return [
        ...faults,
        ...faultsOfOrder(join(dirname(theirFile), theirMember), join(dirname(ourFile), ourMember), dropped),
      ];
    });
}

async function faultsOfCase(name, expected) {
  const { error, added = [], dropped } = DIFFERENT[name] ?? {};
  const out = join(state, name);
  const faults = faultsOf(
    await convect('tosca', 'solve', descriptorOf(name), '--out', out, '-P', 'limit_bitrates=true'),
  );
  if (error)
    return faults.some((fault) => /\.yaml:\d+: /.test(fault) && fault.includes(error))
      ? []
      : [`It should fail at a line with: ${error}`, ...faults];
  if (faults.length > 0) return faults;
  // Convect picks one of the cloud's flavors, where heat-translator makes one.
  const left = ['OS::Nova::Flavor', dropped];
  const solved = join(out, 'template.yaml');
  const wanted = [
    ...kindsOf(resourcesIn(expected), dirname(expected)).filter((kind) => !left.includes(kind)),
    ...added,
  ];
  const kinds = [wanted, kindsOf(resourcesIn(solved), out)].map((list) => list.sort().join(' '));
  return kinds[0] === kinds[1] ? faultsOfOrder(expected, solved, left) : [`Wanted ${kinds[0]}`, `but got ${kinds[1]}`];
}

async function compareAll() {
  tally.judge('the seed', await faultsOfSeeding(SEED));
  const files = readdirSync(EXPECTED, { recursive: true }).filter((file) => /hot_nfv_\w+\.yaml$/.test(file));
  await Promise.all(
    files.map(async (file) => {
      const [, name] = /hot_nfv_(\w+)\.yaml$/.exec(file);
      tally.judge(name, await faultsOfCase(name, EXPECTED + file));
    }),
  );
}

async function liveOn(cloud) {
  const target = await useCloud(cloud);
  const session = await target.session();
  const [glance, nova] = ['image', 'compute'].map((type) => session.service(type));
  const stack = `nfv-${randomUUID().slice(0, 8)}`;
  const image = await glance.post('/images', { name: IMAGE, disk_format: 'raw', container_format: 'bare' });
  async function step(servers, verb, ...words) {
    const faults = faultsOf(await convect(verb, stack, ...words, '--cloud', cloud));
    const found = (await nova.list('/servers/detail', 'servers')).filter(
      (each) => each.image?.id === image.id && each.status === 'ACTIVE',
    );
    tally.judge(
      [verb, ...words].join(' '),
      found.length === servers ? faults : [...faults, `${found.length} servers, not ${servers}.`],
    );
  }
  try {
    const headers = { 'content-type': 'application/octet-stream' };
    await glance.request('PUT', `/images/${image.id}/file`, { body: 'not a system', headers });
    await step(2, 'up', descriptorOf('vdu_cp_vl_with_mixed_scaling'), '--yes', '-P', 'private_network=private');
    await step(4, 'signal', 'worker_instance_scale_out');
    await step(2, 'signal', 'worker_instance_scale_in');
  } finally {
    await step(0, 'down', '--yes');
    await glance.delete(`/images/${image.id}`);
    await target.close();
  }
}

const tally = new Tally();
const { cloud } = parseArgs({ options: { cloud: { type: 'string' } } }).values;
await (cloud ? liveOn(cloud) : compareAll());
tally.finish();
