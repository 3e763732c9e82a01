// Implicit dependencies. Types declare keys from their properties, with a token in place of each reference.

import type { Key, OrderContext } from '../../plugin/index.js';
import type { Problem, Report } from '../../template/index.js';
import {
  evaluate,
  isMap,
  stringifyJson,
  toPlain,
  translateProperties,
  unwrap,
  type Value,
} from '../../template/index.js';
import type { Layout } from '../model/layout.js';
import { excessOf } from '../model/limits.js';
import { standInScope } from '../model/scope.js';
import type { TimeSlicer } from '../model/time-slicer.js';
import type { KnownType } from '../types/catalog.js';
import { charge } from './charge.js';
import type { Entry, Outline } from './entry.js';

const TOKEN = '\u0001';

/** A provider takes its place in the order as the type that it stands for would. */
const faceOf = ({ type }: Entry): KnownType | undefined => type?.facade ?? type?.known;

function keyTexts(keys: readonly Key[] = []): string[] {
  return [
    ...new Set(keys.flatMap(([kind, subject]) => (typeof subject === 'string' && subject ? `${kind} ${subject}` : []))),
  ];
}

function* stringsIn(plain: unknown): Generator<string> {
  if (typeof plain === 'string') yield plain;
  else if (typeof plain === 'object' && plain !== null)
    for (const member of Object.values(plain)) yield* stringsIn(member);
}

const isOrdered = (entry: Entry): boolean => faceOf(entry)?.handlers.order !== undefined;

/** Leaves `outline` as it is, since other stacks may share it. */
export async function withImplicitOrder(
  layout: Layout,
  outline: Outline,
  slicer: TimeSlicer,
  report: Report,
): Promise<Outline> {
  if (![...outline.values()].some(isOrdered)) return outline;
  const entries = new Map<string, Entry>();
  await slicer.forEach(outline, ([name, entry]) => entries.set(name, { ...entry }));

  const token = (resource: string, ...attribute: Value[]): string =>
    TOKEN + resource + (attribute.length > 0 ? TOKEN + stringifyJson(attribute) : '');
  const scope = standInScope(layout, token);
  const known = new Map<Entry, Record<string, unknown>>();
  // Other faults are found with the real values. This one may have passed by then, and would leave the order wrong.
  let excess: Problem | undefined;
  const noteExcess: Report = (problem) => {
    if (problem.code === 'limit') excess ??= problem;
  };

  function propertiesOf(entry: Entry): Record<string, unknown> {
    const { definition } = entry;
    if (!known.has(entry)) {
      const value = definition.properties ? evaluate(definition.properties, scope, noteExcess) : null;
      const isKept =
        !excessOf(value) && charge(scope, [definition.name, 'properties'], value, definition.place, noteExcess);
      const given = isKept ? unwrap(value) : null;
      const written = isMap(given) ? (faceOf(entry)?.handlers.translate?.(given) ?? given) : new Map();
      known.set(entry, toPlain(translateProperties(faceOf(entry)?.schemas ?? {}, written)) as Record<string, unknown>);
    }
    return known.get(entry) ?? {};
  }

  const sibling: OrderContext<unknown>['sibling'] = (reference) => {
    const entry = typeof reference === 'string' && reference[0] === TOKEN ? entries.get(reference.slice(1)) : undefined;
    const face = entry && faceOf(entry);
    return entry && face && { type: face.handlers.type, properties: propertiesOf(entry) };
  };

  const keysBySubject = new Map<string, Set<string>>();
  function findKeys(entry: Entry): void {
    try {
      const context = { properties: propertiesOf(entry), reference: token(entry.definition.name), sibling };
      const { provides, after } = faceOf(entry)?.handlers.order?.(context) ?? {};
      entry.provides = keyTexts(provides);
      entry.after = keyTexts(after).filter((key) => !entry.provides.includes(key));
    } catch {
      // The properties are not checked yet. If their shape is wrong, that check says so.
    }
    for (const key of entry.provides) {
      const subject = key.slice(key.indexOf(' ') + 1);
      keysBySubject.set(subject, (keysBySubject.get(subject) ?? new Set<string>()).add(key));
    }
  }

  // What a nested stack does with a network is not known here, so it comes after all that completes that network.
  function followSubjects(entry: Entry): void {
    if (!faceOf(entry)?.handlers.composite) return;
    const after = new Set(entry.after);
    for (const subject of stringsIn(propertiesOf(entry)))
      for (const key of keysBySubject.get(subject) ?? []) after.add(key);
    entry.after = [...after];
  }

  await slicer.each([...entries.values()].filter(isOrdered), findKeys, report);
  await slicer.each(entries.values(), followSubjects, report);
  if (excess) report(excess);
  return entries;
}
