// Inputs as parameters.
import { type Data, isScalar, lateIn, numberOf, textOf } from '../read/data.js';
import type { Doc } from '../read/doc.js';
import type { Scope } from '../topology/entities.js';
import { contextOf } from '../topology/evaluate.js';
import { isOptional, knownInput } from '../topology/inputs.js';
import { clausesIn, presetIn, type Shape, shapeOf } from '../topology/schema.js';
import type { Entry } from './hot.js';

function typeOf({ primitive, type }: Shape, value: Data): string {
  if (primitive === 'integer' || primitive === 'float' || (!primitive && numberOf(value) !== undefined))
    return 'number';
  if (primitive === 'boolean' || typeof value === 'boolean') return 'boolean';
  const isStructured = primitive
    ? ['list', 'map', 'range'].includes(primitive)
    : type || (value !== null && !isScalar(value));
  return isStructured ? 'json' : 'string';
}

/** Those that HOT can say. All are checked when solving. */
function constraintsOf({ layers, primitive }: Shape, type: string): object[] {
  const clauses = layers.flatMap((layer) => clausesIn(layer.get('constraints')));
  return clauses.flatMap(([operator, { value }]): object[] => {
    const [low, high] = Array.isArray(value) ? value : [];
    const spell = (each: Data | undefined): Data | undefined => (type === 'string' ? textOf(each) : each);
    const listed = {
      valid_values: { allowed_values: [value].flat().map(spell) },
      equal: { allowed_values: [spell(value)] },
    };
    const lengths = {
      length: { length: { min: value, max: value } },
      min_length: { length: { min: value } },
      max_length: { length: { max: value } },
    };
    const ranges = {
      in_range: { range: { min: low, max: high === 'UNBOUNDED' ? undefined : high } },
      greater_or_equal: { range: { min: value } },
      less_or_equal: { range: { max: value } },
    };
    const texts = { ...listed, ...lengths, pattern: { allowed_pattern: `(?:${textOf(value)})$` } };
    const table: Record<string, object> =
      type === 'number' ? { ...listed, ...ranges } : type === 'json' ? lengths : primitive === 'string' ? texts : {};
    return Object.hasOwn(table, operator) ? [table[operator] as object] : [];
  });
}

/** With `keepsValues`, a given value becomes the default. `undefined` for an optional input with no value. */
export function parameterOf(scope: Scope, name: string, doc: Doc, keepsValues: boolean): Entry | undefined {
  const { types, fixedInputs, given } = scope.world;
  const value = knownInput(name, contextOf(scope, 'peek'));
  if (lateIn(value) || (value === null && isOptional(name, scope))) return undefined;
  const shape = shapeOf([doc], types);
  const type = typeOf(shape, value);
  const hidden = shape.type?.is('Credential') || doc.get('metadata').get('hidden').value === true;
  const isFixed = fixedInputs.has(name) && !hidden;
  const hasDefault = given.has(name) ? isFixed || (keepsValues && !hidden) : presetIn([doc]) !== undefined;
  const isPinned = isFixed && (type === 'string' || type === 'number');
  const constraints = isPinned
    ? [
        {
          allowed_values: [value],
          description: `The template was solved for ${textOf(value)}. For another value, solve it again.`,
        },
      ]
    : constraintsOf(shape, type);
  const body = {
    type,
    description: doc.get('description').optionalText()?.trim(),
    default: hasDefault ? value : undefined,
    hidden: hidden || undefined,
    constraints: constraints.length > 0 ? constraints : undefined,
  };
  return { body, doc, comments: fixedInputs.has(name) ? ['A choice rests on this value.'] : [] };
}
