import type { Collection, Owned } from '../core/collection.js';
import { choice, flag, text } from '../core/fields.js';
import { nameField, neutronCollection } from './dialect.js';
import { cidrField } from './ip.js';

export const meteringLabels: Collection<Owned> = neutronCollection<Owned>({
  kind: 'metering_labels',
  path: '/metering/metering-labels',
  singular: 'metering_label',
  title: 'MeteringLabel',
  access: 'admin',
  plain: true,
  operations: ['list', 'show', 'create', 'delete'],
  fields: { name: nameField, description: text().default(''), shared: flag().default(false) },
  removed: (context, { id }) => meteringRules.removeAll(context, { metering_label_id: id }),
});

export const meteringRules: Collection<Owned> = neutronCollection<Owned>({
  kind: 'metering_label_rules',
  path: '/metering/metering-label-rules',
  singular: 'metering_label_rule',
  title: 'MeteringLabelRule',
  access: 'admin',
  plain: true,
  operations: ['list', 'show', 'create', 'delete'],
  fields: {
    metering_label_id: text().required(),
    direction: choice('ingress', 'egress').required(),
    excluded: flag().default(false),
    remote_ip_prefix: cidrField.default(null),
    source_ip_prefix: cidrField.default(null),
    destination_ip_prefix: cidrField.default(null),
  },
  creating: (context, rule) => meteringLabels.get(context, String(rule.metering_label_id)),
});
