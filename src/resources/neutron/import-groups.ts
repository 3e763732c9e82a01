// Security groups, for `import`.
import type { Document, Importable } from '../../plugin/index.js';
import { common, type Item } from '../shared/importing.js';
import { OPEN_EGRESS_KEYS } from './default-rules.js';
import type { Neighbours } from './importing.js';
import { ruleKey, ruleProperties, withoutBlanks } from './rules.js';

const settingsOf = (rule: Document): Document =>
  withoutBlanks(Object.fromEntries(Object.keys(ruleProperties).map((name) => [name, rule[name]])));

/** The group, and apart from it the rules that name another group, since two groups may name each other. */
export function groupsIn(group: Item, near: Neighbours): Importable[] {
  const all = (group.security_group_rules as Item[]).filter((rule) => !rule.remote_address_group_id);
  const isApart = ({ remote_group_id: remote }: Item): boolean => Boolean(remote) && remote !== group.id;
  const egress = all.filter((rule) => !isApart(rule) && rule.direction === 'egress');
  const isOpen =
    egress.length === OPEN_EGRESS_KEYS.length && egress.every((rule) => OPEN_EGRESS_KEYS.includes(ruleKey(rule)));
  const listed = all.filter((rule) => !isApart(rule) && !(isOpen && rule.direction === 'egress'));
  const isDefault = group.name === 'default';
  const whole: Importable = {
    ...common('OS::Neutron::SecurityGroup', 'security group', group),
    needs: all.map((rule) => rule.remote_group_id),
    leftOut: isDefault ? 'The cloud gives each project this group.' : undefined,
    notices: [
      ...(egress.length === 0
        ? [
            'it has no egress rule, and in a template that means that all may go out. Add one before you repair its drift.',
          ]
        : []),
      ...(all.length < (group.security_group_rules as Item[]).length
        ? ['a template cannot name an address group, so those rules show as drift.']
        : []),
    ],
    properties: () => ({
      name: group.name || undefined,
      description: group.description || undefined,
      stateful: group.stateful === false ? false : undefined,
      rules: listed.map((rule) => ({
        ...settingsOf(rule),
        remote_mode: rule.remote_group_id ? 'remote_group_id' : undefined,
      })),
    }),
  };
  const apart = (isDefault ? [] : all.filter(isApart)).map(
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
      }),
    }),
  );
  return [whole, ...apart];
}
