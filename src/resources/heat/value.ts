import {
  defineResource,
  Float,
  integer,
  isUnknown,
  prop,
  Secret,
  secret,
  unwrap,
  type Value,
} from '../../plugin/index.js';

const KINDS: Record<string, { readonly noun: string; fits(value: unknown): boolean }> = {
  string: { noun: 'text', fits: (value) => typeof value === 'string' },
  number: { noun: 'a number', fits: (value) => typeof value === 'number' },
  boolean: { noun: 'true or false', fits: (value) => typeof value === 'boolean' },
  comma_delimited_list: { noun: 'a list', fits: Array.isArray },
  json: { noun: 'a map', fits: (value) => typeof value === 'object' && !Array.isArray(value) },
};

/** As a property of that type would be converted. What cannot be stays, for `check` to refuse. */
function converted(value: Value, type: Value | undefined): Value {
  if (value instanceof Secret) return secret(converted(value.value, type));
  if (value === null)
    return { string: '', number: 0, boolean: false, comma_delimited_list: [], json: new Map() }[String(type)] ?? null;
  if (type === 'string' && typeof value === 'boolean') return value ? 'True' : 'False';
  if (type === 'string' && (typeof value === 'number' || typeof value === 'bigint')) return String(value);
  if (typeof value !== 'string') return value;
  if (type === 'boolean' && /^(true|false)$/i.test(value)) return value.toLowerCase() === 'true';
  if (type === 'number' && /^\s*[+-]?\d+\s*$/.test(value)) return integer(BigInt(value.trim()));
  if (type === 'number' && /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i.test(value)) return new Float(Number(value));
  return value;
}

export const value = defineResource({
  type: 'OS::Heat::Value',
  description: 'Gives a name to a computed value, so that it is written once and used in many places.',
  local: true,
  properties: {
    value: prop.any('The value.').required().updatable(),
    type: prop
      .string('What the value must be.')
      .oneOf(...Object.keys(KINDS))
      .updatable(),
  },
  attributes: {
    value: {
      description: 'The value, converted to its type.',
      compute: ({ values }) => values.get('value'),
      inPlan: true,
    },
  },
  translate(values) {
    const given = values.get('value');
    const type = values.get('type');
    return given === undefined || !type ? values : new Map(values).set('value', converted(given, unwrap(type)));
  },
  check({ properties: { value: given, type }, report }) {
    const kind = typeof type === 'string' ? KINDS[type] : undefined;
    if (kind && !isUnknown(given) && !kind.fits(given))
      report.error('value', `The value must be ${kind.noun}, as its type says.`);
  },
});
