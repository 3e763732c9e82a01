// A scaling group's size: its bounds, adjustments and cooldowns.
import type { Json, SignalContext } from '../../plugin/index.js';

export interface Capacity {
  readonly min: number;
  readonly max: number;
  readonly desired?: number;
  /** In seconds. */
  readonly cooldown?: number;
}

export type Adjustment = {
  readonly kind: 'change' | 'exact' | 'percent';
  readonly amount: number;
  readonly minStep?: number;
  /** In seconds. It takes the place of the group's own. */
  readonly cooldown?: number;
};

type Data = Readonly<Record<string, Json | undefined>>;

const clamp = (size: number, { min, max }: Capacity): number => Math.min(max, Math.max(min, size));

/** A desired size counts when it is new. Otherwise the group keeps the size that signals have given it. */
export function sizeOf(capacity: Capacity, data: Data): number {
  const { desired, min } = capacity;
  const isNew = desired !== undefined && desired !== data.desired;
  return clamp(isNew ? desired : Number(data.size ?? min), capacity);
}

function adjusted(size: number, { kind, amount, minStep = 0 }: Adjustment): number {
  if (kind === 'exact') return Math.trunc(amount);
  if (kind === 'change') return size + Math.trunc(amount);
  const change = Math.abs((size * amount) / 100);
  const step = change > 0 && change < 1 ? 1 : Math.trunc(change);
  return size + Math.sign(amount) * Math.max(step, minStep);
}

/** Gives the reason for the policy's event. */
export function adjust(context: SignalContext<unknown>, capacity: Capacity, adjustment: Adjustment): string {
  const { data, time, name } = context;
  const cooldown = adjustment.cooldown ?? capacity.cooldown ?? 0;
  if (time < Number(data.coolUntil ?? 0) || (cooldown > 0 && context.isReconverging))
    return `${name} is cooling down, so nothing changes.`;
  const before = sizeOf(capacity, data);
  const size = clamp(adjusted(before, adjustment), capacity);
  // Even at its bound, a signal has the group replace members that have failed.
  context.reconverge();
  if (size === before) return `${name} stays at ${size}.`;
  context.set({ size, coolUntil: cooldown > 0 ? time + cooldown * 1000 : undefined });
  return `${name} goes from ${before} to ${size}.`;
}
