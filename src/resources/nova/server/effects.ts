// What changing or deleting a server costs.
import { isDeepStrictEqual } from 'node:util';
import {
  type Change,
  dataLoss,
  downtime,
  type Effect,
  isUnknown,
  type PlannedMembers,
  type ReadContext,
} from '../../../plugin/index.js';
import { combined, whenItemLeaves } from '../../shared/effects.js';
import { allocationOf } from './interfaces.js';
import type { Properties } from './properties.js';
import { volumeFates } from './volumes.js';

const UNPLUGGED = downtime('A network interface is detached or changed, and its addresses may change.');

export function networksEffect(next: unknown, previous: Properties['networks']): Effect | undefined {
  const allocation = allocationOf(previous);
  if (allocation) return allocation === 'none' ? undefined : UNPLUGGED;
  // Interfaces keep their order, so only those at the end are added without moving others.
  return previous?.every((nic, index) => isDeepStrictEqual(nic, (next as unknown[] | undefined)?.[index]))
    ? undefined
    : UNPLUGGED;
}

export function updateEffect(
  next: PlannedMembers<Properties>,
  { changed, previous }: Change<Properties>,
): Effect | undefined {
  const policy = next.user_data_update_policy;
  const isRebuilt =
    (changed.has('image') && Boolean(next.image)) ||
    (changed.has('user_data') && (policy === 'REBUILD' || isUnknown(policy)));
  return combined([
    isRebuilt && dataLoss('It is rebuilt, and its disk is erased.'),
    changed.has('security_groups') &&
      whenItemLeaves(downtime('Traffic that only its former security groups allowed is cut off.'))(
        next.security_groups,
        previous.security_groups?.length ? previous.security_groups : ['default'],
      ),
    changed.has('flavor') && downtime('It is restarted to be resized.'),
    changed.has('networks') && networksEffect(next.networks, previous.networks),
  ]);
}

export async function deleteEffect(context: ReadContext<Properties>): Promise<Effect> {
  const { deleted } = await volumeFates(context);
  const cascades = deleted.map((physicalId) => ({ physicalId, noun: 'volume' }));
  return dataLoss(
    context.properties.image ? 'Its disk is erased.' : 'It stops, and any local disk is erased.',
    cascades,
  );
}
