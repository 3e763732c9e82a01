// A short way for a type to declare what its deletion and its updates cost.
import { isDeepStrictEqual } from 'node:util';
import { type Document, downtime, type Effect, isUnknown } from '../../plugin/index.js';

/** What a change of one property costs. The next value, or any part of it, may be UNKNOWN. */
export type ChangeRule = (next: unknown, previous: unknown) => Effect | undefined;

export interface Effects<Property extends string = string> {
  readonly delete?: Effect;
  /** By property. A plain effect applies to every change of that property. */
  readonly update?: { readonly [K in Property]?: Effect | ChangeRule };
}

/** For a switch, such as `enabled`. */
export const whenOff =
  (effect: Effect): ChangeRule =>
  (next) =>
    next === false || isUnknown(next) ? effect : undefined;

/** For a property that costs nothing to set for the first time. */
export const whenWasSet =
  (effect: Effect): ChangeRule =>
  (_next, previous) =>
    previous ? effect : undefined;

/** For a list that costs nothing to add to. `keyOf` gives what identifies an item, if not all of it does. */
export function whenItemLeaves(effect: Effect, keyOf = (item: Document): unknown => item): ChangeRule {
  return (next, previous) => {
    const kept = Array.isArray(next) ? next.map(keyOf) : [];
    const isKept = (item: Document): boolean => kept.some((key) => isDeepStrictEqual(key, keyOf(item)));
    return ((previous ?? []) as Document[]).every(isKept) ? undefined : effect;
  };
}

export const ADMIN_STATE = { admin_state_up: whenOff(downtime('It is taken out of service.')) };

/** One effect that says all that these say, with the gravest of their impacts. */
export function combined(effects: readonly (Effect | undefined | false)[]): Effect | undefined {
  const all = effects.flatMap((effect) => effect || []);
  if (all.length === 0) return undefined;
  const losses = all.filter(({ impact }) => impact === 'data');
  const sentences = new Set([...losses, ...all].map(({ text }) => text));
  return { impact: losses.length > 0 ? 'data' : 'downtime', text: [...sentences].join(' ') };
}

/** The handlers of a resource type, in a form that fits every schema. */
interface EffectHandlers {
  deleteEffect?(): Effect | undefined;
  updateEffect?(next: Document, change: { previous: Document; changed: ReadonlySet<string> }): Effect | undefined;
}

export function effectHandlers(effects: Effects): EffectHandlers {
  const rules = Object.entries(effects.update ?? {});
  return {
    ...(effects.delete && { deleteEffect: () => effects.delete }),
    ...(rules.length > 0 && {
      updateEffect: (next, { changed, previous }) =>
        combined(
          rules.map(
            ([name, rule]) =>
              changed.has(name) && (typeof rule === 'function' ? rule(next[name], previous[name]) : rule),
          ),
        ),
    }),
  };
}
