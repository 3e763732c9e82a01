import { attr, type Document, dataLoss, downtime, prop } from '../../plugin/index.js';
import { whenItemLeaves } from '../shared/effects.js';
import { idOf } from '../shared/identity.js';
import { rename, underDefaultName, withNameDrift } from '../shared/markings.js';
import { driftedMap, metadataText } from '../shared/metadata.js';
import { sameSet } from '../shared/observed.js';
import { isWholeIn, RestItem } from '../shared/rest-item.js';
import { restResource } from '../shared/rest-resource.js';
import { accessRules, asProperty, keyOf, rulesOf, setAccessRules } from './access-rules.js';
import { description, name, shares } from './api.js';

export const share = restResource({
  type: 'OS::Manila::Share',
  description: 'A file system that several servers can mount.',
  api: shares,
  isWhole: isWholeIn(shares),
  listed: {
    kind: 'share',
    read: async ({ description, share_proto }, rest) => ({
      description,
      // Manila spells protocols in capitals.
      share_protocol: share_proto === 'GLUSTERFS' ? 'GlusterFS' : share_proto,
      // The snapshot that it came from need not exist any more.
      snapshot: undefined,
      access_rules: (await rulesOf(rest)).map(asProperty),
    }),
  },
  marking: underDefaultName,
  effects: {
    delete: dataLoss('Its files are erased.'),
    update: { access_rules: whenItemLeaves(downtime('Some of its clients lose their access.')) },
  },
  properties: {
    share_protocol: prop
      .string('How it is mounted.')
      .required()
      .oneOf('NFS', 'CIFS', 'GlusterFS', 'HDFS', 'CEPHFS')
      .sentAs('share_proto'),
    size: prop.integer('Its size, in GB.').required(),
    snapshot: prop.idOf('manila.share_snapshot', 'A snapshot to start from.').sentAs('snapshot_id'),
    name,
    metadata: prop.map('Keys and values.').updatable(),
    share_network: prop.idOf('manila.share_network', 'The network that it is served on.').sentAs('share_network_id'),
    description: description.sentAs('display_description'),
    share_type: prop.idOf('manila.share_type', 'Its type.'),
    is_public: prop.boolean('Whether all projects see it.').default(false).updatable(),
    access_rules: accessRules,
  },
  attributes: {
    ...attr.stable({
      created_at: ['string', 'When it was made.'],
      project_id: ['string', 'The project that owns it.'],
    }),
    ...attr.cached({
      availability_zone: ['string', 'Where it is.'],
      host: ['string', 'Its back end.'],
      share_server_id: ['string', 'The server that exports it.'],
    }),
    ...attr.live({ status: ['string', 'Its status.'] }),
    export_locations: {
      kind: 'list',
      description: 'The paths to mount.',
      freshness: 'cached',
      async fetch(context) {
        const { service, path } = new RestItem(shares, context.cloud, idOf(context));
        return (await service.list(`${path}/export_locations`, 'export_locations')).map((each) => each.path);
      },
    },
  },
  setters: {
    name: rename('display_name'),
    async metadata({ values }, item) {
      await item.service.put(`${item.path}/metadata`, { metadata: metadataText(values.get('metadata')) });
    },
    access_rules: setAccessRules,
  },
  async drift(found, context, document) {
    const { properties, values } = context;
    const rules = await rulesOf(new RestItem(shares, context.cloud, idOf(context)));
    return {
      ...withNameDrift(found, context, document),
      ...(properties.description &&
        properties.description !== document.description && { description: document.description }),
      ...(properties.metadata && driftedMap('metadata', values, document.metadata as Document)),
      ...(!sameSet(rules.map(keyOf), properties.access_rules.map(keyOf)) && {
        access_rules: rules.map(asProperty),
      }),
    };
  },
});
