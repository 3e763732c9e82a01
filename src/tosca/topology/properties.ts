// The values of an entity's properties and attributes.
import { suggest } from '../../template/index.js';
import type { Data } from '../read/data.js';
import type { Doc } from '../read/doc.js';
import type { Entity } from './entities.js';
import { type Context, contextOf, evaluate, settled } from './evaluate.js';
import { conform, isRequired, presetIn } from './schema.js';

/** Where a value is written: in the template, else in the type. */
export function writtenAt(entity: Entity, name: string, section = 'properties'): Doc | undefined {
  return entity.assigned(section, name) ?? presetIn(entity.definitions(section).get(name) ?? []);
}

/** `undefined` if its type has none of that name; null if it has no value. */
export function memberOf(entity: Entity, section: string, name: string, outer: Context): Data | undefined {
  const layers = entity.definitions(section).get(name);
  const doc = writtenAt(entity, name, section);
  if (!doc) return layers && null;
  const context = { ...outer, scope: entity.scope, self: entity.self };
  return conform(evaluate(doc, context), layers ?? [], doc, context);
}

/** For HOT, where inputs stay parameters. */
export function property(entity: Entity | undefined, name: string): Data | undefined {
  return (entity && memberOf(entity, 'properties', name, contextOf(entity.scope, 'late'))) ?? undefined;
}

/** For a choice. */
export function fixedProperty(entity: Entity | undefined, name: string): Data | undefined {
  const value = entity && memberOf(entity, 'properties', name, contextOf(entity.scope, 'fixed'));
  if (!entity || value === undefined || value === null) return undefined;
  return settled(value, writtenAt(entity, name) ?? entity.doc, entity.scope);
}

/** Reports properties that the type lacks, or needs and does not get. */
export function checkNames(entity: Entity, isComplete: boolean): void {
  const { findings } = entity.scope.world;
  const defined = entity.definitions('properties');
  for (const [name, doc] of entity.docs.flatMap((each) => each.get('properties').entries())) {
    if (!defined.has(name))
      findings.attempt(() => doc.fail(`${entity.type.name} has no property "${name}"`, suggest(name, defined.keys())));
  }
  for (const [name, layers] of isComplete ? defined : []) {
    if (isRequired(layers) && !writtenAt(entity, name))
      findings.attempt(() => entity.doc.fail(`The property "${name}" of "${entity.name}" is required`));
  }
}

/** Reports values that do not fit their types, with the inputs as they are now. */
export function checkValues(entity: Entity): void {
  for (const name of entity.definitions('properties').keys())
    entity.scope.world.findings.attempt(() => memberOf(entity, 'properties', name, contextOf(entity.scope, 'peek')));
}
