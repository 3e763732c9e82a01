// Checks a value against a JSON schema, and names what is wrong.
import { Ajv2020, type ErrorObject } from 'ajv/dist/2020.js';
import type { Schema } from '../app/schema.js';
import { suggest } from '../template/index.js';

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
  return `has the unknown key "${name}". ${suggest(name, known) ?? `Its keys are ${known.join(', ') || 'none'}.`}`;
}

/** Says what is wrong with a value, if anything, and fills in its defaults. The message calls the value `name`. */
export function flawOf(schema: Schema, value: unknown, name: string): string | undefined {
  const check = ajv.compile(schema);
  const error = check(value) ? undefined : check.errors?.[0];
  const path = error?.instancePath.slice(1, 200).replaceAll('/', '.');
  return error && `${name}${path ? `: ${path}` : ''} ${describe(error)}`;
}
