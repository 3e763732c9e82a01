// The rules that a cloud puts in each new security group. Since 2023.2, its operator chooses them.
import { type Cloud, type Document, hasStatus } from '../../plugin/index.js';
import { ruleKey, ruleProperties, withoutBlanks } from './rules.js';

/** What Neutron gives a group unless the operator says otherwise. */
export const OPEN_EGRESS = ['IPv4', 'IPv6'].map((ethertype) => ({ direction: 'egress', ethertype }));
export const OPEN_EGRESS_KEYS = OPEN_EGRESS.map(ruleKey);

/** The fields with which the same rule can be made again. */
export function settingsOf(rule: Document): Document {
  const names = [...Object.keys(ruleProperties), 'remote_group_id', 'remote_address_group_id'];
  return withoutBlanks(Object.fromEntries(names.map((name) => [name, rule[name] ?? undefined])));
}

/** For a group whose first rules were not recorded: what the cloud would give it now, if the caller may know. */
export async function cloudDefaults(cloud: Cloud, group: string): Promise<Document[]> {
  const neutron = cloud.service('network');
  const extensions = await neutron.list('/extensions', 'extensions');
  if (!extensions.some(({ alias }) => alias === 'security-groups-default-rules')) return OPEN_EGRESS;
  try {
    const listed = await neutron.list('/default-security-group-rules', 'default_security_group_rules');
    // A policy that hides the list empties it.
    if (listed.length === 0) return OPEN_EGRESS;
    return listed
      .filter((rule) => rule.used_in_non_default_sg)
      .map((rule) => settingsOf(rule.remote_group_id === 'PARENT' ? { ...rule, remote_group_id: group } : rule));
  } catch (error) {
    if (hasStatus(error, 403)) return OPEN_EGRESS;
    throw error;
  }
}
