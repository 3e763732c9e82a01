// Reads one property or attribute of an entity, within an evaluation.
import type { Data } from '../read/data.js';
import type { Doc } from '../read/doc.js';
import type { Context } from './context.js';
import type { Entity } from './entities.js';
import { conform, presetIn } from './schema.js';

/** Where a value is written: in the template, else in the type. */
export function writtenAt(entity: Entity, name: string, section = 'properties'): Doc | undefined {
  return entity.assigned(section, name) ?? presetIn(entity.definitions(section).get(name) ?? []);
}

/** A member's value: `undefined` if the entity's type has no such member, and null if the member has no value. */
export function memberOf(entity: Entity, section: string, name: string, outer: Context): Data | undefined {
  const layers = entity.definitions(section).get(name);
  const doc = writtenAt(entity, name, section);
  if (!doc) return layers && null;
  const context = { ...outer, scope: entity.scope, self: entity.self };
  return conform(context.evaluate(doc, context), layers ?? [], doc, context);
}
