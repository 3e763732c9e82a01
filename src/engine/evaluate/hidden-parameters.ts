// A value that is given to a nested template's hidden parameter is a secret already in the resource that gives it.

import { isMap, mapMembers, type PropertySchema, secret, type Value, type ValueMap } from '../../template/index.js';
import type { ParsedGoal } from '../model/parsed-goal.js';
import type { ResolvedType } from '../types/resolve-type.js';

/** A null stays as it is, since it asks for the parameter's default. */
const hidden = (value: Value): Value => (value === null ? null : secret(value));

function changeMembers(map: ValueMap, change: (key: string, member: Value) => Value): ValueMap {
  return new Map(Array.from(map, ([key, member]) => [key, change(key, member)]));
}

/** Only keys that the author chose can name a parameter, so the keys that `schema` declares are passed over. */
function markByName(value: Value, names: ReadonlySet<string>, schema?: Partial<PropertySchema>): Value {
  if (!isMap(value)) return mapMembers(value, (item) => markByName(item, names, schema?.items));
  return changeMembers(value, (key, member) =>
    !schema?.members && names.has(key) ? hidden(member) : markByName(member, names, schema?.members?.[key]),
  );
}

/**
 * A provider's template says which of its properties are hidden. A group's members may each resolve to another template,
 * so a group takes the names that any nested template hides.
 */
export function withHiddenMarked(
  values: ValueMap,
  { template, known }: ResolvedType,
  parsedGoal: ParsedGoal,
): ValueMap {
  if (template)
    return changeMembers(values, (name, value) => (template.parameters.get(name)?.hidden ? hidden(value) : value));
  if (!known.handlers.composite && !known.handlers.takesFiles) return values;
  const nested = parsedGoal.hiddenParameters.filter(({ place }) => place.file !== parsedGoal.goal.bundle.template);
  const names = new Set(nested.map(({ name }) => name));
  return names.size > 0 ? (markByName(values, names, { members: known.schemas }) as ValueMap) : values;
}
