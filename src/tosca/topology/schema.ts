// Values against their definitions: types, units and constraints.
import { suggest } from '../../template/index.js';
import {
  type Data,
  Decimal,
  isScalar,
  Late,
  lateIn,
  numberOf,
  Quantity,
  textOf,
  type Units,
  Version,
} from '../read/data.js';
import { type Doc, pick } from '../read/doc.js';
import { primitiveOf, type Type, type Types } from '../read/types.js';
import { SCALAR_UNITS } from '../read/units.js';
import { type Context, guarded } from './context.js';
import { OPERATORS, operate } from './operators.js';

const DEFINITION_KEYS = new Set(
  'type description required default value status constraints validation entry_schema key_schema metadata'.split(' '),
);
const BOOLEANS = /^(?:(true|yes|on)|false|no|off)$/i;

/** Where a type refines a property or an operation's input, it may give a bare value in place of a definition. */
export const isDefinition = (doc: Doc): boolean =>
  doc.isMap && doc.entries().length > 0 && doc.entries().every(([key]) => DEFINITION_KEYS.has(key));

export const presetIn = (layers: readonly Doc[]): Doc | undefined =>
  layers
    .map((layer) => (isDefinition(layer) || layer.get('type').isSet ? layer.get('value', 'default') : layer))
    .find(({ isSet }) => isSet);

export const isRequired = (layers: readonly Doc[]): boolean =>
  !/^(false|no)$/i.test(pick(layers, 'required')?.text() ?? '');

export interface Shape {
  readonly primitive?: string;
  readonly type?: Type;
  /** With those of the data type. */
  readonly layers: readonly Doc[];
}

export function shapeOf(definitions: readonly Doc[], types: Types, name = pick(definitions, 'type')): Shape {
  if (!name) return { layers: definitions };
  if (primitiveOf(name.text())) return { primitive: primitiveOf(name.text()), layers: definitions };
  const type = types.require('data', name);
  const base = type.docs.at(-1)?.get('derived_from', 'type').optionalText();
  return { primitive: base && primitiveOf(base), type, layers: [...definitions, ...type.docs] };
}

/** The clauses of 1.x: a list of `{operator: operand}`. A bare value must be equal. */
export function clausesIn(doc: Doc): [operator: string, operand: Doc][] {
  return doc.several().flatMap((clause) => (clause.isMap ? clause.entries() : [['equal', clause] as [string, Doc]]));
}

export const clauseText = (operator: string, operand: Data | undefined): string =>
  `${operator.replaceAll('_', ' ')} ${textOf(operand)}`;

export function meets(value: Data, operator: string, operand: Data, doc: Doc): boolean {
  if (!OPERATORS.includes(operator)) doc.unsupported(`the constraint "${operator}"`, suggest(operator, OPERATORS));
  return guarded(doc, operator, () =>
    operator === 'length' ? operate(operator, [value]) === operand : operate(operator, [value, operand]) === true,
  );
}

/** The units of a scalar type of 2.0. */
function declaredUnits(layers: readonly Doc[]): Units {
  const factors = (key: string): [string, number][] =>
    layers.flatMap((layer) => layer.get(key).entries()).map(([name, { value }]) => [name, numberOf(value) ?? 1]);
  const table = new Map(factors('units'));
  for (const [unit, factor] of factors('units'))
    for (const [prefix, multiple] of factors('prefixes')) table.set(prefix + unit, factor * multiple);
  return (unit) => table.get(unit);
}

function asPrimitive(value: Data, { primitive = 'any', layers }: Shape): Data | undefined {
  if (primitive === 'any') return value;
  if (primitive === 'map') return value instanceof Map ? value : undefined;
  if (primitive === 'list') return Array.isArray(value) ? value : undefined;
  if (primitive === 'range') return Array.isArray(value) && value.length === 2 ? value : undefined;
  if (!isScalar(value)) return undefined;
  const text = textOf(value);
  const units = primitive === 'scalar' ? declaredUnits(layers) : SCALAR_UNITS.get(primitive);
  if (units) return Quantity.parse(text, units);
  switch (primitive) {
    case 'integer':
      return /^([-+]?\d+|0[xo]\w+)$/.test(text)
        ? Number.isSafeInteger(Number(text))
          ? Number(text)
          : value
        : undefined;
    case 'float':
      return text.trim() && Number.isFinite(Number(text)) ? new Decimal(text) : undefined;
    case 'boolean':
      return BOOLEANS.test(text) ? BOOLEANS.exec(text)?.[1] !== undefined : undefined;
    case 'version':
      return /^\d+(\.\d+)*([.-][\w.-]+)?$/.test(text) ? new Version(text) : undefined;
    case 'timestamp':
      return /^\d{4}-\d\d?-\d\d?/.test(text) ? text : undefined;
    default:
      return text;
  }
}

function withFields(value: Data, type: Type, doc: Doc, context: Context): Data {
  const fields = type.definitions('properties');
  if (!(value instanceof Map)) return doc.fail(`A value of ${type.name} must be a map`);
  for (const name of fields.size > 0 ? value.keys() : [])
    if (!fields.has(name)) doc.get(name).fail(`${type.name} has no field "${name}"`, suggest(name, fields.keys()));
  const filled = new Map(value);
  for (const [name, layers] of fields) {
    const preset = presetIn(layers);
    const member = value.get(name) ?? (preset ? context.evaluate(preset, context) : null);
    if (member !== null) filled.set(name, conform(member, layers, doc.get(name), context));
    else if (isRequired(layers)) doc.fail(`The field "${name}" of ${type.name} is required`);
  }
  return filled;
}

function withEntries(value: Data, layers: readonly Doc[], doc: Doc, context: Context): Data {
  const conformTo = (key: string, member: Data, at: Doc): Data => {
    const schema = pick(layers, key);
    return schema ? conform(member, [schema], at, context, schema.isMap ? undefined : schema) : member;
  };
  if (Array.isArray(value)) return value.map((item, index) => conformTo('entry_schema', item, doc.get(index)));
  if (!(value instanceof Map)) return value;
  for (const key of value.keys()) conformTo('key_schema', key, doc.get(key));
  return new Map(Array.from(value, ([key, member]) => [key, conformTo('entry_schema', member, doc.get(key))]));
}

/** The value as its type has it. Errors never show it, since it may be a secret. */
export function conform(given: Data, definitions: readonly Doc[], doc: Doc, outer: Context, typeName?: Doc): Data {
  if (given === null || given instanceof Late) return given;
  const context = { ...outer, depth: outer.depth + 1 };
  const shape = shapeOf(definitions, context.scope.world.types, typeName);
  const { primitive, type, layers } = shape;
  const typed = type && !primitive ? withFields(given, type, doc, context) : asPrimitive(given, shape);
  const name = `"${doc.path.findLast((step) => typeof step === 'string' && !/^(default|value)$/.test(step))}"`;
  if (typed === undefined) return doc.fail(`The value of ${name} is not a valid ${type?.name ?? primitive}`);
  const value = withEntries(typed, layers, doc, context);
  if (lateIn(value)) return value;
  const lists = (layer: Doc): boolean => clausesIn(layer.get('constraints')).some(([each]) => each === 'valid_values');
  for (const [index, layer] of layers.entries()) {
    // Vendors derive from the types of SOL001 to allow more values, such as kinds of vNIC.
    const isWidened = /^tosca\.\w+\.nfv\./.test(String(layer.path[1])) && layers.slice(0, index).some(lists);
    for (const [operator, operand] of clausesIn(layer.get('constraints')))
      if (!(isWidened && operator === 'valid_values') && !meets(value, operator, operand.value ?? null, operand))
        doc.fail(`The value of ${name} breaks the constraint: ${clauseText(operator, operand.value)}`);
    const validation = layer.get('validation');
    if (validation.isSet && context.evaluate(validation, { ...context, inputs: 'peek', value }) === false)
      doc.fail(`The value of ${name} fails its validation: ${textOf(validation.value)}`);
  }
  return value;
}
