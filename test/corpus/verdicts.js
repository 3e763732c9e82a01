// `validate` must agree with Heat on each template of the corpus that Heat could judge.
import { readFileSync } from 'node:fs';
import { Refusal, validate } from '../../dist/index.js';
import { Tally } from '../support/tally.js';
import { CORPUS, describe, errorsIn, load } from './support.js';

/** Templates that Heat's shallow check accepts, with the real fault that Convect finds. See docs/differences.md. */
const FAULTY = {
  'hot/openstack+heat-templates/hot/autohealing/autohealing_group.yaml': /"OS::(Zaqar|Mistral)::\w+" is not known/,
  'hot/Juniper+vmx-heat-templates/openstack/vmx-components/ports/bridge_provider_port.yaml': /unknown parameter/,
  'hot/Juniper+vmx-heat-templates/openstack/vmx-components/ports/bridge_provider_sriov_port.yaml': /unknown parameter/,
  'hot/SUSE+caasp-openstack-heat-templates/caasp-stack.yaml': /"runcmd" may not be a list/,
  'hot/UKCloud+openstack-heat-examples/SomeExample/resources/some_server.yaml': /"flavor" is required|nothing to boot/,
  'hot/UKCloud+openstack-heat-examples/SomeExample/some_example.yaml': /"flavor" is required|nothing to boot/,
  'hot/openstack+heat-templates/hot/barbican/container_generic.yaml': /in the future/,
  'hot/openstack+heat-templates/hot/barbican/order.yaml': /in the future/,
  'hot/openstack+heat-templates/hot/barbican/secret.yaml': /in the future/,
  'hot/openstack+heat-templates/hot/software-config/example-templates/example-chef-template.yaml': /must be a map/,
};

/** Templates that Heat refuses only for a property that Convect adds: here a health monitor's `max_retries_down`. */
const VALID_HERE = ['hot/openstack+heat-templates/hot/octavia/servers_with_octavia.yaml'];

async function errorsOf(template, environment) {
  try {
    return errorsIn((await validate(await load(template, environment))).diagnostics);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error.diagnostics;
  }
}

const tally = new Tally();
const rows = readFileSync(`${CORPUS}verdicts.tsv`, 'utf8').trim().split('\n').slice(1);
for (const [template, environment, heatsVerdict] of rows.map((row) => row.split('\t'))) {
  const verdict = VALID_HERE.includes(template) ? 'valid' : heatsVerdict;
  if (verdict === 'unavailable') continue;
  const faults = await errorsOf(template, environment === '-' ? undefined : environment);
  const expected = FAULTY[template];
  if (faults.length === 0 && (expected || verdict === 'invalid')) tally.judge(template, ['It was accepted.']);
  else if (verdict === 'invalid') tally.judge(template, []);
  else tally.judge(template, faults.filter(({ message }) => !expected?.test(message)).map(describe));
}
tally.finish();
