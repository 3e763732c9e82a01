// The types of Designate's first API, on its second.
import {
  isUnknown,
  markedLike,
  prop,
  pythonText,
  UNKNOWN,
  unwrap,
  type Value,
  type ValueMap,
} from '../../plugin/index.js';
import { oldName } from '../shared/old-name.js';
import { recordSet } from './record-set.js';
import { zone } from './zone.js';

export const domain = oldName('OS::Designate::Domain', zone);

/** A record becomes a set of one. MX and SRV records start with their priority. */
function translate(given: ValueMap): ValueMap {
  const of = (name: string): Value => given.get(name) ?? null;
  const hasPriority = /^(MX|SRV)$/.test(String(unwrap(of('type')))) && of('priority') !== null;
  const parts: Value[] = hasPriority ? [of('priority'), of('data')] : [of('data')];
  const isKnown = !isUnknown(unwrap(of('type'))) && !parts.map(unwrap).some(isUnknown);
  const records: Value = isKnown ? markedLike(parts, [parts.map(pythonText).join(' ')]) : UNKNOWN;
  return new Map(given).set('records', records);
}

export const record = oldName(
  'OS::Designate::Record',
  { ...recordSet, translate },
  {
    domain: prop.string('An old name of "zone".').replacedBy('zone'),
    data: prop.string("The record's data.").required().updatable(),
    priority: prop.integer('The priority of an MX or SRV record.').range({ min: 0, max: 65536 }).updatable(),
  },
);
