// A provider or a group holds properties only to pass them on. What will be a secret where it arrives, as a hidden
// parameter or a secret property, is marked in the holder too, or the holder's plan and record would show it.

import { EACH_KEY, type Passing } from '../../plugin/index.js';
import {
  isMap,
  linkedName,
  type PropertySchema,
  type PropertySchemas,
  reveal,
  secret,
  selectPath,
  type Template,
  type Value,
  type ValueMap,
} from '../../template/index.js';
import { SourceFile } from '../../template/syntax/source-file.js';
import type { Layout } from '../model/layout.js';
import type { Catalog } from '../types/catalog.js';
import { type ResolvedType, resolveType } from '../types/resolve-type.js';

type MapPath = Passing['maps'][number];
type Member = { readonly name: string; readonly type: Value };

/** A type that passes properties on, with the layout in which its members' types resolve. */
interface Holder {
  readonly passing: Passing;
  readonly layout: Layout;
}

/** A type or a template that gets a map of properties. */
interface Receiver {
  isHidden?(parameter: string): boolean | undefined;
  readonly schemas?: PropertySchemas;
  /** Set if it passes properties on in its turn. */
  readonly holder?: Holder;
}

interface Passed {
  readonly path: MapPath;
  readonly next: ReadonlyMap<unknown, Receiver>;
  readonly mergedWith: readonly MapPath[];
}

/** A null stays as it is, since it asks for the default. */
const hidden = (value: Value): Value => (value === null ? null : secret(value));

function changeMembers(map: ValueMap, change: (member: Value, key: string) => Value): ValueMap {
  return new Map(Array.from(map, ([key, member]) => [key, change(member, key)]));
}

function changeAt(value: Value, [step, ...rest]: MapPath, change: (map: ValueMap) => Value): Value {
  if (!isMap(value)) return value;
  if (step === undefined) return change(value);
  return changeMembers(value, (member, key) =>
    step === EACH_KEY || step === key ? changeAt(member, rest, change) : member,
  );
}

function mapsAt(value: Value, [step, ...rest]: MapPath): ValueMap[] {
  if (!isMap(value)) return [];
  if (step === undefined) return [value];
  const members: Value[] = step === EACH_KEY ? [...value.values()] : [value.get(step) ?? null];
  return members.flatMap((member) => mapsAt(member, rest));
}

function markMember(value: Value, key: string, schemas: PropertySchemas = {}): Value {
  const schema = Object.hasOwn(schemas, key) ? schemas[key] : undefined;
  return markBySchema(value, schema?.replacedBy === undefined ? schema : schemas[schema.replacedBy]);
}

function markBySchema(value: Value, { secret: isSecret, items, members }: Partial<PropertySchema> = {}): Value {
  if (isSecret) return hidden(value);
  if (items && Array.isArray(value)) return value.map((item) => markBySchema(item, items));
  return members && isMap(value) ? changeMembers(value, (member, key) => markMember(member, key, members)) : value;
}

const templateReceiver = (template: Template | undefined): Receiver => ({
  isHidden: (name) => template?.parameters.get(name)?.hidden,
});

function textReceiver(text: string): Receiver {
  const names = new Set(new SourceFile(text).hiddenNames());
  return { isHidden: (name) => names.has(name) };
}

function typeReceiver({ known, template, facade, passedOver }: ResolvedType, outer: Layout, name: string): Receiver {
  if (template) return { ...templateReceiver(template), schemas: facade?.schemas };
  const passing = known.handlers.passesOn;
  if (!passing) return { schemas: known.schemas };
  const goal = { place: { file: outer.template.file, path: [] }, passedOver };
  const layout = { ...outer, registry: outer.registry.within(name), goal };
  return { schemas: known.schemas, holder: { passing, layout } };
}

/** Each member's name and type. The name is empty for those that the registry says nothing about. */
function membersOf({ registry }: Layout, given: Value): Member[] {
  const typeOf = (name: string): Value => (Array.isArray(given) ? (given[Number(name)] ?? null) : given);
  const types: Value[] = Array.isArray(given) ? given : [given];
  const unnamed = types.map((type): Member => ({ name: '', type }));
  return [...unnamed, ...registry.mappedResources.map((name): Member => ({ name, type: typeOf(name) }))];
}

/** Gives the receivers that a holder's property names, each with a key by which equal ones are taken only once. */
function* receiversNamed(catalog: Catalog, { passing, layout }: Holder, given: Value): Generator<[unknown, Receiver]> {
  const { parsedGoal, template } = layout;
  if (passing.namedBy === 'type') {
    for (const { name, type } of membersOf(layout, given)) {
      if (typeof type !== 'string') continue;
      const found = resolveType(catalog, layout, {
        name,
        type,
        dependsOn: [],
        place: { file: template.file, path: [] },
      });
      if (found) yield [found.template ?? found.known, typeReceiver(found, layout, name)];
    }
  } else if (typeof given === 'string') {
    const file = linkedName(parsedGoal.goal.bundle, template.file, given);
    yield [given, passing.namedBy === 'text' ? textReceiver(given) : templateReceiver(parsedGoal.peek(file))];
  }
}

/** Where the holders among `receivers` keep maps, and who gets each of those in turn. Any of `layers` may name that. */
function passedMaps(catalog: Catalog, receivers: readonly Receiver[], layers: readonly ValueMap[]): Passed[] {
  const byPath = new Map<string, Passed>();
  for (const holder of receivers.flatMap((receiver) => receiver.holder ?? [])) {
    const { maps, receiver } = holder.passing;
    const names = new Set(layers.map((layer) => reveal(selectPath(layer, receiver) ?? null)));
    const found = [...names].flatMap((given) => [...receiversNamed(catalog, holder, given)]);
    for (const path of maps) {
      const key = path.map(String).join('/');
      const next = new Map([...(byPath.get(key)?.next ?? []), ...found]);
      byPath.set(key, { path, next, mergedWith: maps.filter((other) => other !== path) });
    }
  }
  return [...byPath.values()];
}

/**
 * It takes all the receivers of a map at once, so that each map is visited once however many types a chain has. `beside` are
 * the maps that `values` is merged with before they get it, as a member's own properties are with the shared ones.
 */
function markFor(catalog: Catalog, receivers: readonly Receiver[], values: ValueMap, beside: ValueMap[] = []): Value {
  let marked: Value = changeMembers(values, (given, key) =>
    receivers.reduce(
      (value, { isHidden, schemas }) => (isHidden?.(key) ? hidden(value) : markMember(value, key, schemas)),
      given,
    ),
  );
  if (!receivers.some(({ holder }) => holder)) return marked;
  for (const { path, next, mergedWith } of passedMaps(catalog, receivers, [values, ...beside])) {
    const others = mergedWith.flatMap((other) => mapsAt(values, other));
    marked = changeAt(marked, path, (map) => markFor(catalog, [...next.values()], map, others));
  }
  return marked;
}

export function withPassedSecrets(
  catalog: Catalog,
  layout: Layout,
  name: string,
  type: ResolvedType,
  values: ValueMap,
): ValueMap {
  if (!type.template && !type.known.handlers.passesOn) return values;
  return markFor(catalog, [typeReceiver(type, layout, name)], values) as ValueMap;
}
