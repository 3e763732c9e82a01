// Security groups, for `import`.
import type { Document, Importable } from '../../../plugin/index.js';
import { common, type Item } from '../../shared/importing.js';
import { OPEN_EGRESS_KEYS } from '../default-rules.js';
import { ruleKey, ruleProperties, withoutBlanks } from '../rules.js';
import type { Neighbours } from './neighbours.js';

const settingsOf = (rule: Document): Document =>
  withoutBlanks(Object.fromEntries(Object.keys(ruleProperties).map((name) => [name, rule[name]])));

/** The group, and apart from it the claimed rules and those that name another group, since two groups may name each other. */
export function groupsIn(group: Item, near: Neighbours, claimed: ReadonlySet<string>): Importable[] {
  const all = group.security_group_rules as Item[];
  const isApart = ({ id, remote_group_id: remote, remote_address_group_id: addresses }: Item): boolean =>
    claimed.has(id) || Boolean(addresses) || (Boolean(remote) && remote !== group.id);
  const egress = all.filter((rule) => !isApart(rule) && rule.direction === 'egress');
  const isOpen =
    egress.length === OPEN_EGRESS_KEYS.length && egress.every((rule) => OPEN_EGRESS_KEYS.includes(ruleKey(rule)));
  const listed = all.filter((rule) => !isApart(rule) && !(isOpen && rule.direction === 'egress'));
  const isDefault = group.name === 'default';
  const whole: Importable = {
    ...common('OS::Neutron::SecurityGroup', 'security group', group),
    needs: all.flatMap((rule) => [rule.remote_group_id, rule.remote_address_group_id]),
    leftOut: isDefault ? 'The cloud gives each project this group.' : undefined,
    properties: () => ({
      name: group.name || undefined,
      description: group.description || undefined,
      stateful: group.stateful === false ? false : undefined,
      delete_default_rules: egress.length === 0 || undefined,
      rules: listed.map((rule) => ({
        ...settingsOf(rule),
        remote_mode: rule.remote_group_id ? 'remote_group_id' : undefined,
      })),
    }),
  };
  const apart = all
    .filter((rule) => (isDefault ? claimed.has(rule.id) : isApart(rule)))
    .map(
      (rule): Importable => ({
        type: 'OS::Neutron::SecurityGroupRule',
        noun: 'security group rule',
        physicalId: rule.id,
        name: `${group.name} ${rule.direction === 'egress' ? 'to' : 'from'} ${near.get(rule.remote_group_id)?.name ?? 'group'}`,
        joins: [group.id],
        properties: (links) => ({
          security_group: near.group(links, group.id),
          ...settingsOf(rule),
          // Left out, it would be TCP.
          protocol: rule.protocol ?? '',
          remote_group: near.group(links, rule.remote_group_id),
          remote_address_group: near.link(links, 'address_group', rule.remote_address_group_id),
        }),
      }),
    );
  return [whole, ...apart];
}
