// Reads a recorded resource again: for what was changed by hand, and to see whether one that failed is still broken.
import type { Value, ValueMap } from '../../template/index.js';
import { fromPlain, hasSecret, same, secret } from '../../template/index.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { InstanceState } from '../evaluate/resource-state.js';
import type { Instance } from '../model/instance.js';
import { NO_VALUES, pathOf } from '../model/instance.js';
import { isDamaged } from '../model/lifecycle.js';
import type { OperationRequest, Repair } from '../model/request.js';
import type { KnownType } from '../types/catalog.js';

/** What an operation is to mend, besides what its template changes. */
export interface Refresh {
  /** Which resources to compare with the cloud: all, or by path just what an approved plan showed. */
  readonly compared?: 'all' | ReadonlyMap<string, Repair>;
  /** Narrows `all` to what lies at or under these paths. */
  readonly only?: readonly string[];
  /** The ids of the instances that a user wants replaced. */
  readonly replaced?: ReadonlySet<string>;
  /** As in the request. */
  readonly returnsTo?: number;
}

export type Reading =
  | { readonly isGone: true }
  | {
      readonly isGone: false;
      /** False if it has failed, and only a replacement can mend it. */
      readonly isUsable: boolean;
      /** The properties that were changed by hand, as the cloud has them. Null stands for one that was removed. */
      readonly drifted: ValueMap;
    };

const UNCHANGED: Reading = { isGone: false, isUsable: true, drifted: NO_VALUES };

export function refreshOf({
  refresh,
  approval,
  only,
  replace,
  undoes,
  returnsTo,
}: Omit<OperationRequest, 'credential'>): Refresh {
  const shown = approval?.repairs && new Map(approval.repairs.map((repair) => [repair.path, repair]));
  // A rollback returns to the very instances that its operation was to replace.
  return {
    compared: refresh ? (shown ?? 'all') : undefined,
    only,
    replaced: new Set(undoes ? [] : replace),
    returnsTo,
  };
}

/** `undefined` if the resource is gone. */
async function driftOf(state: InstanceState, instance: Instance, type: KnownType): Promise<ValueMap | undefined> {
  const { observe, read } = type.handlers;
  if (!observe || instance.placement.external) return read && !(await read(state)) ? undefined : NO_VALUES;
  const observed = await observe(state);
  if (!observed) return undefined;
  const drifted: ValueMap = new Map();
  for (const [name, plain] of Object.entries(observed)) {
    const [recorded, actual]: [Value, Value] = [instance.values.get(name) ?? null, fromPlain(plain)];
    const isSecret = actual !== null && (type.schemas[name]?.secret || hasSecret(recorded));
    if (!same(recorded, actual)) drifted.set(name, isSecret ? secret(actual) : actual);
  }
  return drifted;
}

async function isUsable(state: InstanceState, instance: Instance, { handlers }: KnownType): Promise<boolean> {
  // A guest that failed or stayed silent will not try again.
  if (instance.features.awaitsSignals || instance.physicalId === undefined) return false;
  // What lives only in the store has nothing to lose, and Heat replaces it after a failure.
  return handlers.usable?.(state) ?? (instance.lifecycle.phase === 'live' && !handlers.local);
}

export async function readAgain(
  evaluator: Evaluator,
  instance: Instance,
  type: KnownType,
  { compared, only }: Refresh = {},
): Promise<Reading> {
  const { lifecycle } = instance;
  const { handlers } = type;
  if (handlers.composite || instance.resolvedType !== handlers.type) return UNCHANGED;
  const isLive = lifecycle.phase === 'live';
  const path = compared ? pathOf(instance).join('/') : '';
  const shown = compared === 'all' ? undefined : compared?.get(path);
  const isChosen = compared === 'all' && (only?.some((each) => `${path}/`.startsWith(`${each}/`)) ?? true);
  const isCompared = isLive && (isChosen || shown !== undefined);
  if (!isCompared && !isDamaged(lifecycle)) return UNCHANGED;

  const state = new InstanceState(evaluator, instance);
  let drifted: ValueMap | undefined = NO_VALUES;
  if (isCompared) drifted = await driftOf(state, instance, type);
  else if (isLive && handlers.read && !(await handlers.read(state))) drifted = undefined;
  if (!drifted && shown && !shown.isGone) throw new Error('It has been deleted since the plan was made. Plan again.');
  if (!drifted) return { isGone: true };
  if (shown) drifted = new Map([...drifted].filter(([name]) => shown.properties.includes(name)));
  return { isGone: false, isUsable: !isDamaged(lifecycle) || (await isUsable(state, instance, type)), drifted };
}
