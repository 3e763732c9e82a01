// The check of a request's body against declared fields.

import type { Context } from './context.js';
import type { Dialect } from './dialect.js';
import { badRequest } from './fault.js';
import { anything, BadValue, defaultsOf, type Field, type Fields, fieldNamed, firstMissing } from './fields.js';
import type { Json } from './store.js';
import { isJson } from './values.js';

export interface Form {
  readonly dialect: Dialect;
  /** The key that wraps it in a request, such as `network`. */
  readonly singular: string;
  readonly fields: Fields;
  /** Members that are not declared are kept, not refused. */
  readonly extensible?: boolean;
}

/** The members that were given, checked and converted. */
export function readForm(context: Context, form: Form, input: unknown, mode: 'create' | 'update' = 'create'): Json {
  const { dialect, singular, fields } = form;
  if (!isJson(input)) throw badRequest(`Unable to find '${singular}' in request body`);
  const result: Json = {};
  for (const [name, value] of Object.entries(input)) {
    if (value === undefined) continue;
    const field = fieldNamed(fields, name) ?? (form.extensible && !name.startsWith('_') ? anything() : undefined);
    const { since = 0, until = context.version, writable = mode, admin } = field?.rules ?? {};
    if (!field || context.version < since || context.version > until) throw dialect.unknownField(singular, name);
    if (writable !== mode) throw dialect.readOnlyField(singular, name, mode);
    try {
      result[name] = field.read(value);
    } catch (error) {
      throw error instanceof BadValue ? dialect.badField(name, error.message) : error;
    }
    const isDefault = mode === 'create' && admin === 'writes' && result[name] === field.rules.default;
    if (admin && !context.caller.admin && !isDefault) throw dialect.forbidden(mode, singular, name);
  }
  const missing = mode === 'create' && firstMissing(fields, result);
  if (missing) throw dialect.missingField(singular, missing);
  return result;
}

export function member(body: unknown, key: string): unknown {
  return isJson(body) ? body[key] : undefined;
}

/** Reads `{KEY: {...}}` from the request, with defaults. The caller names the type that its fields describe. */
export function readBody<T = Json>(context: Context, dialect: Dialect, key: string, fields: Fields): T {
  const given = readForm(context, { dialect, singular: key, fields }, member(context.body, key));
  return { ...defaultsOf(fields), ...given } as T;
}

/** Reads one required member at the top of the request. */
export function readMember<T>(context: Context, dialect: Dialect, key: string, field: Field): T {
  const form = { dialect, singular: key, fields: { [key]: field.required() } };
  return readForm(context, form, { [key]: member(context.body, key) })[key] as T;
}
