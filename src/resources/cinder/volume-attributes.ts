import {
  type Attribute,
  type AttributeKind,
  attr,
  type Freshness,
  fromPlain,
  markedLike,
  pythonJson,
  pythonText,
  reveal,
} from '../../plugin/index.js';

/** Heat gives most of a volume's members as Python would print them, "None" included. */
function printed(
  freshness: Freshness,
  name: string,
  description: string,
  print = pythonText,
  kind: AttributeKind = 'string',
): Record<string, Attribute<unknown>> {
  return {
    [name]: {
      kind,
      description,
      freshness,
      async fetch(_context, document) {
        const value = fromPlain((await document())[name]);
        return markedLike(value, print(reveal(value)));
      },
    },
  };
}

export const attributes: Record<string, Attribute<unknown>> = {
  ...printed('stable', 'availability_zone', 'Where it is.'),
  ...printed('cached', 'size', 'Its size in GB.'),
  ...printed('stable', 'snapshot_id', 'The snapshot that it was made from.'),
  ...printed('stable', 'source_volid', 'The volume that it was copied from.'),
  ...printed('stable', 'created_at', 'When it was made.'),
  ...printed('cached', 'volume_type', 'Its type.'),
  ...printed('cached', 'bootable', 'Whether a server can boot from it.'),
  ...printed('cached', 'encrypted', 'Whether it is encrypted.'),
  ...printed('cached', 'multiattach', 'Whether several servers can attach it.', pythonText, 'boolean'),
  ...printed('cached', 'metadata', 'Its metadata, as JSON.', pythonJson),
  ...printed('live', 'status', 'Its status.'),
  ...printed('live', 'attachments', 'Its attachments, as text. Prefer "attachments_list".'),
  display_name: attr.field('cached', 'name', { kind: 'string', description: 'Its name.' }),
  display_description: attr.field('cached', 'description', { kind: 'string', description: 'Its description.' }),
  metadata_values: attr.field('cached', 'metadata', { kind: 'map', description: 'Its metadata.' }),
  attachments_list: attr.field('live', 'attachments', { kind: 'list', description: 'Its attachments.' }),
};
