import { attr, dataLoss, prop } from '../../plugin/index.js';
import { mayBeSet } from '../shared/checks.js';
import { isWholeIn } from '../shared/rest-item.js';
import { restResource } from '../shared/rest-resource.js';
import { description, ttl, zones } from './api.js';

export const zone = restResource({
  type: 'OS::Designate::Zone',
  description: 'A DNS zone.',
  api: zones,
  isWhole: isWholeIn(zones),
  listed: {
    kind: 'dns_zone',
    // A secondary zone takes these from its primary, and Designate refuses them.
    read: ({ type }) => (type === 'SECONDARY' ? { email: undefined, ttl: undefined } : {}),
  },
  foundByName: true,
  effects: { delete: dataLoss('All its records are erased, also those that the stack did not make.') },
  properties: {
    name: prop.string('Its domain name, with a final dot.').required().length({ max: 255 }),
    ttl,
    description,
    email: prop.string('Who answers for a primary zone.').updatable(),
    type: prop
      .string('A secondary zone is copied from other servers.')
      .default('PRIMARY')
      .oneOf('PRIMARY', 'SECONDARY'),
    masters: prop.list('An old name of "primaries".').updatable().replacedBy('primaries'),
    primaries: prop.list('The servers that a secondary zone is copied from.').sentAs('masters').updatable(),
    attributes: prop.map('Hints for choosing its pool of name servers.'),
  },
  attributes: attr.live({ serial: ['string', 'Its serial number.'] }),
  check({ properties: { type, email, primaries }, report }) {
    if (type === 'PRIMARY' && !mayBeSet(email)) report.error([], 'A primary zone needs "email".');
    if (type === 'SECONDARY' && !mayBeSet(primaries)) report.error([], 'A secondary zone needs "primaries".');
  },
  claims: ({ properties }) => [`DNS zone ${properties.name}`],
});
