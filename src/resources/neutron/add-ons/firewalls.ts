// Firewalls on the ports of routers and servers, from the second version of Neutron's FWaaS add-on.
import { attr, type Document, downtime, type Prop, prop } from '../../../plugin/index.js';
import { ADMIN_STATE } from '../../shared/effects.js';
import { restFinder } from '../../shared/finder.js';
import { underDefaultName, withNameDrift } from '../../shared/markings.js';
import { type RestApi, RestItem } from '../../shared/rest-item.js';
import { addOnApi } from '../api.js';
import { description, name, neutronResource } from '../neutron-resource.js';

const firewallApi = (item: string, items = `${item}s`): RestApi => addOnApi(item, items, `/fwaas/${items}`);

const rules = firewallApi('firewall_rule');
const policies = firewallApi('firewall_policy', 'firewall_policies');
const groups = firewallApi('firewall_group');

const REFILTERED = downtime('Traffic that was let through may be cut off.');

const leftOut = (item: Document): string | undefined =>
  /^default( (in|e)gress.*)?$/.test(String(item.name)) ? 'The cloud gives each project this.' : undefined;

const shared = prop.boolean('Whether all projects may use it.').default(false).updatable();
const address = (end: string): Prop<string | undefined> =>
  prop.string(`The address or block of the ${end}.`).updatable();
const port = (end: string): Prop<string | undefined> =>
  prop.string(`The port of the ${end}, or a range such as 80:90.`).updatable();

const matching = {
  action: prop.string('What happens to the traffic.').default('deny').oneOf('allow', 'deny', 'reject').updatable(),
  enabled: prop.boolean('Whether it applies.').default(true).updatable(),
  ip_version: prop.integer('The version of IP.').default(4).oneOf(4, 6).updatable(),
  protocol: prop.string('The protocol. By default, any.').oneOf('tcp', 'udp', 'icmp').updatable(),
  source_ip_address: address('sender'),
  source_port: port('sender'),
  destination_ip_address: address('receiver'),
  destination_port: port('receiver'),
};

const rule = neutronResource({
  type: 'OS::Neutron::FWaaS::FirewallRule',
  description: 'Allows or denies some traffic, in the policies that list it.',
  api: rules,
  listed: { kind: 'firewall_rule', leftOut },
  effects: { update: Object.fromEntries(Object.keys(matching).map((property) => [property, REFILTERED])) },
  properties: { name, description, shared, ...matching },
  // Only null clears what a rule matches.
  adjust: (fields) =>
    Object.fromEntries(
      Object.entries(fields).map(([field, value]) => [field, field in matching && value === '' ? null : value]),
    ),
});

const policy = neutronResource({
  type: 'OS::Neutron::FWaaS::FirewallPolicy',
  description: 'A list of firewall rules. The first that matches decides.',
  api: policies,
  listed: { kind: 'firewall_policy', leftOut },
  effects: { update: { firewall_rules: REFILTERED } },
  properties: {
    name,
    description,
    shared,
    audited: prop
      .boolean('Whether it has been reviewed. A change to one of its rules turns this off.')
      .default(false)
      .updatable(),
    firewall_rules: prop
      .list('Its rules, in order.', prop.idOf('neutron.firewall_rule', 'A rule.'))
      .default([])
      .updatable(),
  },
  // Neutron turns "audited" off in each update that does not name it.
  adjust: (fields, { properties: { audited } }) => ({ ...fields, audited }),
  // Taking a marker out of the description would be such an update.
  marking: underDefaultName,
  setters: {
    async name(context, item) {
      const { name: given, audited } = context.properties;
      await item.change(context, { name: given || context.defaultName(), audited });
    },
  },
  drift(found, context, document) {
    const { firewall_rules } = document;
    const isInOrder = String(firewall_rules) === String(context.properties.firewall_rules);
    return { ...withNameDrift(found, context, document), ...(!isInOrder && { firewall_rules }) };
  },
});

const policyFor = (direction: string): Prop<string | undefined> =>
  prop
    .idOf('neutron.firewall_policy', `The policy for ${direction} traffic.`)
    .sentAs(`${direction}_firewall_policy_id`)
    .updatable();

const group = neutronResource({
  type: 'OS::Neutron::FWaaS::FirewallGroup',
  description: 'Applies firewall policies to ports.',
  api: groups,
  listed: { kind: 'firewall_group', leftOut },
  effects: {
    delete: downtime('Its ports are no longer filtered.'),
    update: { ...ADMIN_STATE, ingress_policy: REFILTERED, egress_policy: REFILTERED, ports: REFILTERED },
  },
  properties: {
    name,
    description,
    shared,
    admin_state_up: prop.boolean('Whether it lets any traffic through.').default(true).updatable(),
    ingress_policy: policyFor('ingress'),
    egress_policy: policyFor('egress'),
    ports: prop.list('The ports that it filters.', prop.idOf('neutron.port', 'A port.')).default([]).updatable(),
  },
  attributes: attr.live({ status: ['string', 'Its status.'] }),
  claims: ({ properties }) => properties.ports.map((id) => `firewall of ${id}`),
  async delete(context) {
    if (context.physicalId === undefined) return;
    const item = new RestItem(groups, context.cloud, context.physicalId);
    // Neutron deletes no group that is active.
    if ((await item.read<{ ports: string[] }>())?.ports.length) {
      await item.idle(context);
      await item.idle(context, await item.change(context, { ports: [] }));
    }
    await item.delete(context);
    await context.waitFor(`the firewall group ${item.id} to be deleted`, async () => !(await item.read()));
  },
});

export const firewallTypes = [rule, policy, group];
export const firewallFinders = [
  restFinder('neutron.firewall_rule', rules),
  restFinder('neutron.firewall_policy', policies),
];
