// The schema that holds at a place in a template.
import type { Path, PropertySchema, PropertySchemas } from '../template/index.js';
import { grammarAt } from './grammar.js';
import { callAt, definitionAt } from './roles.js';
import type { Source } from './source.js';
import type { Types } from './types.js';

/** The path as it would be if each `if` on the way were replaced by its branch. */
export function throughBranches(source: Source, path: Path): Path {
  const isBranch = (index: number): boolean =>
    (path[index] === 'if' || path[index] === 'Fn::If') &&
    Number(path[index + 1]) > 0 &&
    callAt(source, path.slice(0, index + 1)) !== undefined;
  return path.filter((_, index) => !isBranch(index) && !isBranch(index - 1));
}

function descend(members: PropertySchemas | undefined, path: Path, description = ''): PropertySchema | undefined {
  let schema: PropertySchema | undefined = { kind: 'map', description, constraints: [], members };
  for (const step of path) {
    const inner: PropertySchemas = schema?.members ?? {};
    schema = typeof step === 'number' ? schema?.items : Object.hasOwn(inner, step) ? inner[step] : undefined;
  }
  return schema;
}

export function schemaAt(source: Source, types: Types, written: Path): PropertySchema | undefined {
  const path = throughBranches(source, written);
  const { properties, updatePolicy } = source.words;
  const { definition = [], rest: [key, ...inner] = [] } = definitionAt(source, path) ?? {};
  const { schemas, rest } = grammarAt(source, path);
  if (key === properties || key === updatePolicy) {
    const known = types.of(definition)?.known;
    return descend(key === properties ? known?.schemas : known?.policySchemas, inner, schemas[key]?.description);
  }
  if (definition.length <= 2) return descend(schemas, rest);
  const { type, metadata, properties: own } = schemas;
  return descend(type && own && metadata && { type, properties: own, metadata }, path.slice(definition.length));
}
