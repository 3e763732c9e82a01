// The values of an entity's properties and attributes.

import { suggest } from '../../template/index.js';
import type { Data } from '../read/data.js';
import { Doc } from '../read/doc.js';
import type { Entity } from './entities.js';
import { contextOf, settled } from './evaluate.js';
import { memberOf, writtenAt } from './members.js';
import { isRequired } from './schema.js';

/** A property's value as it goes into HOT: the inputs in it stay parameters. */
export function property(entity: Entity | undefined, name: string): Data | undefined {
  return (entity && memberOf(entity, 'properties', name, contextOf(entity.scope, 'late'))) ?? undefined;
}

/** A property's value as the solver needs it: the inputs in it are fixed to their values. */
export function fixedProperty(entity: Entity | undefined, name: string): Data | undefined {
  const value = entity && memberOf(entity, 'properties', name, contextOf(entity.scope, 'fixed'));
  if (!entity || value === undefined || value === null) return undefined;
  return settled(value, writtenAt(entity, name) ?? entity.doc, entity.scope);
}

/** As `fixedProperty`, for a structured value: each of its parts knows where it is written. */
export function fixedDoc(entity: Entity, name: string): Doc {
  const { source, path } = writtenAt(entity, name) ?? entity.doc;
  return new Doc(fixedProperty(entity, name), source, path);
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
