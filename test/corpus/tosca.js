// Each TOSCA service template of the corpus solves to HOT that validates, or lacks a feature that docs/tosca.md lists.
// Those that heat-translator's tests translate give the same kinds of resource, in the same order.

import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { load } from 'js-yaml';
import { Tally } from '../support/tally.js';
import { comesAfter, convect, DOCS, faultsOf, faultsOfSeeding, kindsOf, needsOf } from './solving.js';
import { CORPUS } from './support.js';

const ROOT = `${CORPUS}tosca/`;
const TRANSLATOR = 'openstack+heat-translator/';
const FEWEST_SOLVED = 45;

const LACKING = {
  'policies/tosca_policy_template.yaml': 'a trigger other than a threshold that scales a group',
  'policies-and-groups.yaml': 'a policy of type',
  'workflows.yaml': 'imperative workflows',
  'policy_triggers/service.yaml': 'a Compute node that is hosted on another node',
  'relationship_outputs/service.yaml': 'a Compute node that is hosted on another node',
  'attribute_mapping/service.yaml': 'an operation that runs on the orchestrator',
  'online_boutique/main.yaml': 'Nothing can stand in for',
};
/** Values for inputs that have no default and on which a choice rests. */
const INPUTS = { cpus: 2, db_server_num_cpus: 2, ram: '1 GB', number_of_clusters: 2 };
const SYSTEMS = { ubuntu: ['6.5', '12.04', '14.04'], rhel: ['6.5'], fedora: ['18'], cirros: ['0.3.2'] };
const SEED = {
  flavors: [
    { name: 'm1.xlarge', vcpus: 8, ram: 16384, disk: 160 },
    { name: 'named', id: 'd3046a41-245a-4042-862e-59568e81f8fa', vcpus: 16, ram: 32768, disk: 160 },
  ],
  images: [
    ...Object.entries(SYSTEMS).flatMap(([os_distro, versions]) =>
      versions.map((os_version) => ({ name: `${os_distro}-${os_version}-test-image`, os_distro, os_version })),
    ),
    { name: 'named', id: '9ea4856a-32b2-4553-b408-cfa4cb1bb40b' },
  ],
};

/** The command validates what it prints. */
const solve = (file, inputs) =>
  convect(
    'tosca',
    'solve',
    ROOT + file,
    ...Object.entries(inputs).flatMap(([name, value]) => ['-P', `${name}=${value}`]),
  );
/** Our name for one of heat-translator's resources. The names of attachments and of relationships' operations differ. */
function counterpart(name, theirs, ours) {
  const [, stem, part] = /^(.*)_connect_(config|deploy)$/.exec(name) ?? [];
  const volume = theirs[name].properties?.volume_id?.get_resource;
  const isSame = (each) =>
    stem ? each.startsWith(stem) && each.endsWith(part) : volume && each.endsWith(`${volume}_attachment`);
  return ours[name] ? name : Object.keys(ours).find(isSame);
}

function differences(ours, file) {
  const theirs = load(readFileSync(file, 'utf8')).resources;
  const faults = [];
  // Here heat-translator also runs a node's scripts on a server that the node only connects to.
  const wanted = kindsOf(theirs, dirname(file)).map((kind) =>
    file.endsWith('hot_host_assignment.yaml') ? kind.replace('DeploymentGroup', 'Deployment') : kind,
  );
  // heat-translator opens no ports for endpoints.
  const made = kindsOf(ours).filter((kind) => kind !== 'OS::Neutron::SecurityGroup');
  const kinds = [wanted, made].map((list) => list.sort().join(' '));
  if (kinds[0] !== kinds[1]) faults.push(`Wanted ${kinds[0]}`, `but got ${kinds[1]}`);
  for (const [name, resource] of Object.entries(theirs)) {
    for (const other of needsOf(resource)) {
      const [later, earlier] = [name, other].map((each) => counterpart(each, theirs, ours));
      if (!later || !earlier || !comesAfter(ours, later, earlier)) faults.push(`${name} does not come after ${other}.`);
    }
  }
  return faults;
}

const tally = new Tally();
tally.judge('the seed', await faultsOfSeeding(SEED));

const services = readdirSync(ROOT, { recursive: true }).filter(
  (file) => /\.ya?ml$/.test(file) && /^(topology|service)_template:/m.test(readFileSync(ROOT + file, 'utf8')),
);
const solved = await Promise.all(
  services.map(async (file) => {
    const faults = faultsOf(await solve(file, INPUTS));
    const [, feature] = Object.entries(LACKING).find(([end]) => file.endsWith(`/${end}`)) ?? [];
    const isListed = feature && DOCS.includes(feature) && faults.some((fault) => fault.includes(feature));
    tally.judge(file, feature ? (isListed ? [] : [`It should lack: ${feature}`, ...faults]) : faults);
    return faults.length === 0;
  }),
);
const count = solved.filter(Boolean).length;
console.log(`${count} of ${services.length} service templates solve`);
tally.judge('the count', count >= FEWEST_SOLVED ? [] : [`Fewer than ${FEWEST_SOLVED} solve.`]);

await Promise.all(
  JSON.parse(readFileSync(`${ROOT}${TRANSLATOR}expected.json`, 'utf8')).map(
    async ({ tosca, inputs, hot: [expected] }) => {
      const result = await solve(TRANSLATOR + tosca, inputs);
      tally.judge(
        expected,
        result.error ? faultsOf(result) : differences(result.resources, ROOT + TRANSLATOR + expected),
      );
    },
  ),
);
tally.finish();
