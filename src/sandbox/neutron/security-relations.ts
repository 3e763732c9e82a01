// What rules and ports mean for security groups and address groups.

import { type Relation, relate } from '../core/collection.js';
import { elevated } from '../core/context.js';
import { conflict } from '../core/fault.js';
import { addressGroups } from './address-groups.js';
import { ports } from './ports.js';
import { ETHERTYPES, securityGroupRules } from './security-group-rules.js';
import { securityGroups } from './security-groups.js';

export const securityRelations: Relation[] = [
  relate(addressGroups, {
    deleting(context, { id }) {
      if (securityGroupRules.first(context, { remote_address_group_id: id })) {
        throw conflict(`Address group ${id} is in use on one or more security group rules.`, 'AddressGroupInUse');
      }
    },
  }),
  relate(securityGroups, {
    created(context, { id, project_id, _default }) {
      const wanted = [{ direction: 'egress' }, ...(_default ? [{ direction: 'ingress', remote_group_id: id }] : [])];
      for (const rule of wanted.flatMap((one) => ETHERTYPES.map((ethertype) => ({ ...one, ethertype })))) {
        securityGroupRules.create(
          elevated(context, project_id),
          { security_group_id: id, ...rule },
          { description: null },
        );
      }
    },
    deleting(context, { id }) {
      if (ports.first(context, { security_groups: id }))
        throw conflict(`Security Group ${id} in use.`, 'SecurityGroupInUse');
    },
    removed(context, { id }) {
      securityGroupRules.removeAll(context, { security_group_id: id });
      securityGroupRules.removeAll(context, { remote_group_id: id });
    },
    view: (context, { id }) => ({
      security_group_rules: securityGroupRules
        .find(context, { security_group_id: id })
        .map((rule) => securityGroupRules.view(context, rule)),
    }),
  }),
];
