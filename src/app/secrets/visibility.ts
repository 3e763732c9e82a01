// The one filter that decides what a role sees. Every command's result passes through it.
//
// A command marks two kinds of part, at any depth. A `Secret` is a value that a member gets and a reader gets masked. A
// `Restricted` is anything else that a reader gets in another form, such as a template's text without its hidden defaults.
import type { KnownType } from '../../engine/index.js';
import { type Json, MASK, Secret, type Value } from '../../template/index.js';
import type { Role } from '../access.js';

export class Restricted<T> {
  constructor(
    readonly whole: T,
    /** It runs only for a reader, so it may be costly. Its result may hold marks of its own. */
    readonly forReaders: () => unknown,
  ) {}
}

/** `forReaders` gives the same shape as `whole`, with masks in place of values. */
export const restricted = <T>(whole: T, forReaders: () => NoInfer<T> | Promise<NoInfer<T>>): Restricted<T> =>
  new Restricted(whole, forReaders);

/** A result as it comes out of the filter. */
export type Visible<T> =
  T extends Restricted<infer Whole>
    ? Whole
    : T extends Value | Json | KnownType | ReadonlyMap<string, unknown>
      ? T
      : T extends object
        ? { [Key in keyof T]: Visible<T[Key]> }
        : T;

type Mark = Secret | Restricted<unknown>;

/** Results can be large, so only the lists, maps and plain objects that lead to a change are copied. */
function replaceMarks(part: unknown, replace: (mark: Mark) => unknown): unknown {
  if (typeof part !== 'object' || part === null) return part;
  if (part instanceof Secret || part instanceof Restricted) return replace(part);
  if (Array.isArray(part)) {
    const items = part.map((item) => replaceMarks(item, replace));
    return items.some((item, index) => item !== part[index]) ? items : part;
  }
  if (part instanceof Map) {
    let map: Map<unknown, unknown> | undefined;
    for (const [key, member] of part) {
      const replaced = replaceMarks(member, replace);
      if (replaced !== member) map = (map ?? new Map(part)).set(key, replaced);
    }
    return map ?? part;
  }
  let copy: Record<string, unknown> | undefined;
  for (const key in part) {
    const member = (part as Record<string, unknown>)[key];
    const replaced = typeof member === 'object' ? replaceMarks(member, replace) : member;
    if (Object.is(replaced, member)) continue;
    copy ??= { ...part };
    copy[key] = replaced;
  }
  return copy ?? part;
}

export async function visibleTo<T>(role: Role, result: T): Promise<Visible<T>> {
  if (role !== 'reader')
    return replaceMarks(result, (mark) => (mark instanceof Restricted ? mark.whole : mark)) as Visible<T>;
  const reduced = new Map<Restricted<unknown>, unknown>();
  replaceMarks(result, (mark) => {
    if (mark instanceof Restricted) reduced.set(mark, undefined);
    return mark;
  });
  for (const mark of reduced.keys()) reduced.set(mark, await visibleTo(role, await mark.forReaders()));
  return replaceMarks(result, (mark) => (mark instanceof Restricted ? reduced.get(mark) : MASK)) as Visible<T>;
}
