import { downtime, prop, segment } from '../../plugin/index.js';
import { whenItemLeaves } from '../shared/effects.js';
import { markOf } from '../shared/identity.js';
import { inDescription } from '../shared/markings.js';
import { RestItem } from '../shared/rest-item.js';
import { restResource } from '../shared/rest-resource.js';
import { description, recordSets, ttl, zones } from './api.js';

const MAX_LABEL_LENGTH = 63;

export const recordSet = restResource({
  type: 'OS::Designate::RecordSet',
  description: 'The DNS records of one name and type.',
  api: recordSets,
  listed: {
    kind: 'record_set',
    partOf: 'zone',
    under: zones,
    leftOut: ({ type, name, zone_name }) =>
      type === 'SOA' || (type === 'NS' && name === zone_name) ? 'Designate makes it for each zone.' : undefined,
  },
  pathOf: ({ zone }) => `/zones/${segment(zone)}/recordsets`,
  marking: inDescription((context) => ({ description: markOf(context) })),
  effects: {
    delete: downtime('Its name stops resolving.'),
    update: { records: whenItemLeaves(downtime('Its name stops leading to some of its targets.')) },
  },
  properties: {
    name: prop.string('Its full name, with a final dot. By default, one is made up in the zone.').length({ max: 255 }),
    ttl,
    description,
    type: prop
      .string('The type of its records.')
      .required()
      .oneOf('A', 'AAAA', 'CNAME', 'MX', 'SRV', 'TXT', 'SPF', 'NS', 'PTR', 'SSHFP', 'SOA', 'CAA', 'CERT', 'NAPTR'),
    records: prop.list("Each record's data.").required().updatable(),
    zone: prop.idOf('designate.zone', 'Its zone.').required(),
  },
  unsent: ['zone'],
  async adjust(fields, context, update) {
    const { name, zone, ttl: seconds } = context.properties;
    // Null stands for the zone's.
    if (update) return update.changed.has('ttl') ? { ...fields, ttl: seconds ?? null } : fields;
    if (name) return fields;
    const label = context.defaultName(MAX_LABEL_LENGTH).replace(/[^a-z0-9]/gi, '-');
    return { ...fields, name: `${label}.${(await new RestItem(zones, context.cloud, zone).get()).name}` };
  },
  claims: ({ properties: { zone, type, name } }) => (name ? [`${type} records of ${name} in ${zone}`] : []),
});
