// What carries a network: its segments, which `provider:*` show when there is only one.

import type { Collection, Owned } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { conflict } from '../core/fault.js';
import { choice, flag, integer, readOnly, text } from '../core/fields.js';
import type { Json } from '../core/store.js';
import { invalidInput, nameField, neutronCollection } from './dialect.js';
import { type Network, networks } from './networks.js';
import { networkType, providerFields } from './provider.js';

interface Segment extends Owned {
  network_id: string;
  network_type: string;
  physical_network: string | null;
  segmentation_id: number | null;
  /** What no two segments may share. */
  _wire_id?: string;
}

const MEMBERS = ['network_type', 'physical_network', 'segmentation_id'];
const MAX_VLAN = 4094;

function claimWire(context: Context, segment: Segment): void {
  const { network_type: type, physical_network: physical } = segment;
  const numbered = type !== 'flat' && type !== 'local';
  if (['flat', 'vlan'].includes(type) !== Boolean(physical)) {
    throw invalidInput(`physical_network ${physical ? 'prohibited' : 'required'} for ${type} provider network`);
  }
  if (!numbered && segment.segmentation_id)
    throw invalidInput(`segmentation_id prohibited for ${type} provider network`);
  if (type === 'local') return;
  const wire = (number: number | null): string => `${type}/${physical}/${number}`;
  if (numbered && !segment.segmentation_id) {
    let number = Number(context.store.get('cursors', wire(null))?.last ?? 0) + 1;
    while (segments.first(context, { _wire_id: wire(number) })) number++;
    context.store.put('cursors', { id: wire(null), last: number });
    segment.segmentation_id = number;
  }
  if (type === 'vlan' && Number(segment.segmentation_id) > MAX_VLAN) {
    throw invalidInput(`segmentation_id out of range (1 through ${MAX_VLAN})`);
  }
  segment._wire_id = wire(segment.segmentation_id);
  if (!segments.first(context, { _wire_id: segment._wire_id })) return;
  const fault = { flat: 'FlatNetworkInUse', vlan: 'VlanIdInUse' }[type] ?? 'TunnelIdInUse';
  throw conflict(
    `Unable to create the network. The ${type} segment ${segment.segmentation_id ?? physical} is in use.`,
    fault,
  );
}

export const segments: Collection<Segment> = neutronCollection<Segment>({
  kind: 'segments',
  singular: 'segment',
  title: 'Segment',
  access: 'public',
  visible: () => false,
  fields: {
    name: text().default(null),
    description: text().default(null),
    network_id: text().required().fixed(),
    network_type: networkType.required().fixed(),
    physical_network: text(64).default(null).fixed(),
    segmentation_id: integer(1).default(null).fixed(),
  },
  creating(context, segment) {
    networks.get(context, segment.network_id);
    claimWire(context, segment);
  },
});

/** Moves a new network's `provider:*` or `segments` into segments of their own. */
export function createSegments(context: Context, network: Network): void {
  for (const given of (network.segments as Json[] | undefined) ?? [network]) {
    const [network_type, physical_network, segmentation_id] = MEMBERS.map((name) => given[`provider:${name}`] ?? null);
    const wiring = { network_type: network_type ?? 'vxlan', physical_network, segmentation_id };
    const segment = {
      id: segments.spec.dialect.newId(),
      name: null,
      description: null,
      tags: [],
      network_id: network.id,
      ...wiring,
    };
    claimWire(context, segment as Json as Segment);
    segments.save(context, segment as Json as Segment);
  }
  for (const field of ['segments', ...Object.keys(providerFields)]) delete network[field];
}

export function providerView(context: Context, network: Network): Json {
  const views = segments
    .find(context, { network_id: network.id })
    .map((segment) => Object.fromEntries(MEMBERS.map((name) => [`provider:${name}`, segment[name]])));
  return views.length > 1 ? { segments: views } : (views[0] ?? {});
}

function checkRange(_context: Context, range: Owned): void {
  if (Number(range.minimum) > Number(range.maximum))
    throw invalidInput('The minimum of a segment range is above its maximum');
}

export const segmentRanges: Collection<Owned> = neutronCollection({
  kind: 'network_segment_ranges',
  path: '/network_segment_ranges',
  singular: 'network_segment_range',
  title: 'NetworkSegmentRange',
  access: 'admin',
  fields: {
    name: nameField,
    default: readOnly(false),
    shared: flag().default(true).fixed(),
    network_type: choice('vxlan', 'geneve', 'gre', 'vlan').required().fixed(),
    physical_network: text(64).default(null).fixed(),
    minimum: integer(1).required(),
    maximum: integer(1).required(),
  },
  creating: checkRange,
  updating: checkRange,
});
