// A provider or a group holds properties only to pass them on. What will be a secret where it arrives, as a hidden
// parameter or a secret property, is marked in the holder too, or the holder's plan and record would show it.

import { EACH_KEY, type Passing } from '../../plugin/index.js';
import {
  isMap,
  linkedName,
  type PropertySchema,
  type PropertySchemas,
  secret,
  selectPath,
  type Template,
  unwrap,
  type Value,
  type ValueMap,
} from '../../template/index.js';
import { SourceFile } from '../../template/syntax/source-file.js';
import type { Layout } from '../model/layout.js';
import type { Catalog } from '../types/catalog.js';
import { type ResolvedType, resolveType } from '../types/resolve-type.js';

type MapPath = Passing['maps'][number];

/** What gets a map of properties. */
interface Receiver {
  isHidden?(parameter: string): boolean | undefined;
  readonly schemas?: PropertySchemas;
  /** For a type that passes properties on in its turn, with the layout in which its members' types resolve. */
  readonly holder?: { readonly passing: Passing; readonly layout: Layout };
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
  const goal = { place: { file: outer.template.file, path: [] }, passedOver };
  const layout = { ...outer, registry: outer.registry.within(name), goal };
  const passing = known.handlers.passesOn;
  return { schemas: known.schemas, holder: passing && { passing, layout } };
}

/** By a key that tells one from another. What is wrong in a receiver is reported where it is really used. */
function receiversOf(catalog: Catalog, layout: Layout, passing: Passing, values: ValueMap): Map<unknown, Receiver> {
  const { parsedGoal, registry, template } = layout;
  const peek = (file: string): Template | undefined => parsedGoal.peek(file);
  const given = unwrap(selectPath(values, passing.receiver) ?? null);
  const names = (Array.isArray(given) ? given.map(unwrap) : [given]).filter((name) => typeof name === 'string');
  if (passing.namedBy === 'text') return new Map(names.map((text) => [text, textReceiver(text)]));
  if (passing.namedBy === 'file') {
    const files = names.map((name) => linkedName(parsedGoal.goal.bundle, template.file, name));
    return new Map(files.map((file) => [file, templateReceiver(peek(file))]));
  }
  const receivers = new Map<unknown, Receiver>();
  const anyMember = Array.from(new Set(names), (type) => ({ name: '', type }));
  for (const member of [...anyMember, ...registry.mappedResources]) {
    const definition = { ...member, dependsOn: [], place: { file: template.file, path: [] } };
    const type = resolveType(catalog, layout, definition, () => {}, peek);
    if (type) receivers.set(type.template ?? type.known, typeReceiver(type, layout, member.name));
  }
  return receivers;
}

/** Where the holders among `receivers` keep maps in `values`, and who gets each of those in turn. */
function passedMaps(catalog: Catalog, receivers: readonly Receiver[], values: ValueMap): [MapPath, Receiver[]][] {
  const byPath = new Map<string, { path: MapPath; next: Map<unknown, Receiver> }>();
  for (const { passing, layout } of receivers.flatMap(({ holder }) => holder ?? [])) {
    const found = receiversOf(catalog, layout, passing, values);
    for (const path of passing.maps) {
      const key = path.map(String).join('/');
      byPath.set(key, { path, next: new Map([...(byPath.get(key)?.next ?? []), ...found]) });
    }
  }
  return Array.from(byPath.values(), ({ path, next }) => [path, [...next.values()]]);
}

/** It takes all the receivers of a map at once, so that each map is visited once however many types a chain has. */
function markFor(catalog: Catalog, receivers: readonly Receiver[], values: ValueMap): Value {
  let marked: Value = changeMembers(values, (given, key) =>
    receivers.reduce(
      (value, { isHidden, schemas }) => (isHidden?.(key) ? hidden(value) : markMember(value, key, schemas)),
      given,
    ),
  );
  for (const [path, next] of passedMaps(catalog, receivers, values))
    marked = changeAt(marked, path, (map) => markFor(catalog, next, map));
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
