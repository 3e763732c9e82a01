// JSON schemas: short ways to write them, and a check that names what is wrong.
import { Ajv2020, type ErrorObject } from 'ajv/dist/2020.js';
import { suggest } from '../template/index.js';

export type Schema = Readonly<Record<string, unknown>>;
type Members = Readonly<Record<string, Schema>>;

export const text = (description?: string): Schema => ({ type: 'string', description });
export const flag = (description?: string): Schema => ({ type: 'boolean', description });
export const anything = (description?: string): Schema => ({ description });
export const oneOf = (...words: readonly string[]): Schema => ({ enum: words });
export const whole = (minimum = 0, maximum = Number.MAX_SAFE_INTEGER): Schema => ({
  type: 'integer',
  minimum,
  maximum,
});
export const listOf = (items: Schema = {}): Schema => ({ type: 'array', items });
export const mapOf = (values: Schema = {}): Schema => ({ type: 'object', additionalProperties: values });
export const orNull = (schema: Schema): Schema => ({ ...schema, type: [schema.type, 'null'].flat() });
export const orElse = (schema: Schema, fallback: unknown): Schema => ({ ...schema, default: fallback });

/** It may have other members too. */
export const object = (properties: Members, ...required: string[]): Schema => ({
  type: 'object',
  properties,
  required,
});
export const exactly = (properties: Members, ...required: string[]): Schema => ({
  ...object(properties, ...required),
  additionalProperties: false,
});
export const wrapped = (name: string, schema: Schema): Schema => object({ [name]: schema }, name);

const ajv = new Ajv2020({
  useDefaults: true,
  verbose: true,
  strict: false,
  validateSchema: false,
  validateFormats: false,
});

function describe({ keyword, params, message, parentSchema }: ErrorObject): string {
  if (keyword === 'enum') return `must be one of ${params.allowedValues.join(', ')}.`;
  if (keyword !== 'additionalProperties') return `${message}.`;
  const known = Object.keys(parentSchema?.properties);
  const name = String(params.additionalProperty).slice(0, 200);
  return `has the unknown key "${name}". ${suggest(name, known) ?? `Its keys are ${known.join(', ')}.`}`;
}

/** Says what is wrong with a value, if anything, and fills in its defaults. `name` is for the message. */
export function flawOf(schema: Schema, value: unknown, name: string): string | undefined {
  const check = ajv.compile(schema);
  const error = check(value) ? undefined : check.errors?.[0];
  const path = error?.instancePath.slice(1, 200).replaceAll('/', '.');
  return error && `${name}${path ? `: ${path}` : ''} ${describe(error)}`;
}
