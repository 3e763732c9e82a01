// What the functions and options of `convect/dsl` take, so that a converted program passes the compiler.
import {
  isMap,
  LIFECYCLE,
  type Prop,
  type PropertyKind,
  type PropertySchema,
  prop,
  type Value,
} from '../../template/index.js';

export const ANY = prop.any('').schema;
export const STRING = prop.string('').schema;
export const MAP = prop.map('').schema;
/** Stands where a condition goes. */
export const TEST = prop.boolean('').schema;

const [text, number, flag, list, map, any] = [
  prop.string(''),
  prop.number(''),
  prop.boolean(''),
  prop.list(''),
  prop.map(''),
  prop.any(''),
];
const [LIST, NUMBER] = [list.schema, number.schema];
const object = (members: Record<string, Prop<unknown>>): Prop<unknown> => prop.object('', members);

interface Signature {
  readonly gives: PropertyKind;
  /** The method takes the argument whole, or its items, or these members of it. */
  readonly whole?: PropertySchema;
  readonly items?: readonly PropertySchema[];
  readonly members?: Readonly<Record<string, PropertySchema>>;
  /** The last of `items` may be left out, or any number of `more` may follow. */
  readonly isLastOptional?: boolean;
  readonly more?: PropertySchema;
}

const REPLACE: Signature = { gives: 'string', members: { template: STRING, params: MAP } };
const URL_PARTS = { scheme: text, username: text, password: text, host: text, path: text, fragment: text };

/** The methods of `fn`, by their functions' names. */
export const SIGNATURES: ReadonlyMap<string, Signature> = new Map(
  Object.entries<Signature>({
    list_join: { gives: 'string', items: [STRING], more: LIST },
    str_split: { gives: 'list', items: [STRING, STRING, NUMBER], isLastOptional: true },
    str_replace: REPLACE,
    str_replace_strict: REPLACE,
    str_replace_vstrict: REPLACE,
    digest: { gives: 'string', items: [STRING, STRING] },
    make_url: { gives: 'string', whole: object({ ...URL_PARTS, port: number, query: map }).schema },
    repeat: {
      gives: 'list',
      whole: object({ for_each: map.required(), template: any.required(), permutations: flag }).schema,
    },
    list_concat: { gives: 'list', items: [], more: LIST },
    list_concat_unique: { gives: 'list', items: [], more: LIST },
    filter: { gives: 'list', items: [LIST, LIST] },
    map_merge: { gives: 'map', items: [], more: MAP },
    map_replace: { gives: 'map', items: [MAP, object({ keys: map, values: map }).schema] },
    yaql: { gives: 'any', members: { expression: STRING, data: ANY } },
    resource_facade: { gives: 'any', whole: STRING },
    if: { gives: 'any', items: [TEST, ANY, ANY], isLastOptional: true },
    equals: { gives: 'boolean', items: [ANY, ANY] },
    contains: { gives: 'boolean', items: [ANY, LIST] },
    not: { gives: 'boolean', whole: TEST },
    and: { gives: 'boolean', items: [], more: TEST },
    or: { gives: 'boolean', items: [], more: TEST },
  }),
);

/** The arguments of a function's method, or `undefined` where it was not written in the usual form. */
export function argumentsOf(signature: Signature, argument: Value): [Value, PropertySchema][] | undefined {
  const { whole, members, items = [], more, isLastOptional } = signature;
  if (whole) return [[argument, whole]];
  if (members) {
    const entries = Object.entries(members);
    const fits = isMap(argument) && argument.size === entries.length && entries.every(([key]) => argument.has(key));
    return fits ? entries.map(([key, schema]) => [argument.get(key) ?? null, schema]) : undefined;
  }
  if (!Array.isArray(argument) || argument.length < items.length - Number(isLastOptional ?? 0)) return undefined;
  return more || argument.length <= items.length
    ? argument.map((each, i) => [each, items[i] ?? more ?? ANY])
    : undefined;
}

/** For each type of parameter, its method of `parameter`, and what it gives. */
export const PARAMETERS: Readonly<Record<string, readonly [method: string, gives: PropertyKind]>> = {
  string: ['string', 'string'],
  number: ['number', 'number'],
  boolean: ['boolean', 'boolean'],
  comma_delimited_list: ['list', 'list'],
  json: ['json', 'any'],
};

export const PSEUDO_PARAMETERS: ReadonlyMap<unknown, string> = new Map([
  ['OS::stack_name', 'stackName'],
  ['OS::stack_id', 'stackId'],
  ['OS::project_id', 'projectId'],
]);

const bounds = object({ min: number, max: number });
const constraint = object({
  range: bounds,
  length: bounds,
  modulo: object({ step: number, offset: number }),
  allowed_values: list,
  allowed_pattern: text,
  custom_constraint: text,
  description: text,
});

export function parameterOptions(kind: PropertyKind, isDefaultText: boolean): PropertySchema {
  const texts = prop.list('', text);
  const defaults = { string: text, number, boolean: flag, list: isDefaultText ? text : texts };
  return object({
    label: text,
    description: text,
    default: defaults[kind as keyof typeof defaults] ?? any,
    hidden: flag,
    immutable: flag,
    constraints: prop.list('', constraint),
    tags: texts,
  }).schema;
}

export const PARAMETER_GROUPS = prop.list(
  '',
  object({ label: text, description: text, parameters: prop.list('', text).required() }),
).schema;

export const RESOURCE_OPTIONS: Readonly<Record<string, PropertySchema>> = {
  metadata: MAP,
  update_policy: MAP,
  deletion_policy: text.oneOf('Delete', 'Retain', 'Snapshot').schema,
  external_id: STRING,
  lifecycle: { ...MAP, members: LIFECYCLE },
  condition: TEST,
};
