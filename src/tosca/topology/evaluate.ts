// Functions. What can be worked out now is; the rest becomes HOT's own functions.

import { limits, suggest } from '../../template/index.js';
import { type Data, Late, lateIn, textOf } from '../read/data.js';
import type { Doc } from '../read/doc.js';
import { type Context, guarded } from './context.js';
import { type Entity, Node, Requirement, type Scope } from './entities.js';
import { inputValue } from './inputs.js';
import { listOf, OPERATORS, operate } from './operators.js';
import { descend, entitiesNamed, followPath } from './paths.js';

const MAX_STEPS = 1_000_000;
const GETTERS = [
  'get_input',
  'get_artifact',
  'get_property',
  'get_attribute',
  'get_operation_output',
  'get_nodes_of_type',
];
/** Before 2.0, functions had no `$`. */
const UNMARKED = [...GETTERS, 'concat', 'join', 'token'];

export function contextOf(scope: Scope, inputs: Context['inputs'], self?: Entity): Context {
  return { scope, self, inputs, evaluate, depth: 0, work: { steps: 0 } };
}

/** The name and the arguments, if this is a call. */
export function callIn(doc: Doc): [name: string, given: Doc] | undefined {
  if (doc.value === '$value' || doc.value === '$node_index') return [doc.value.slice(1), doc.get('')];
  const [key = '', given] = (doc.value instanceof Map && doc.value.size === 1 && doc.entries()[0]) || [];
  if (!given) return undefined;
  return /^\$(?!\$)/.test(key) ? [key.slice(1), given] : UNMARKED.includes(key) ? [key, given] : undefined;
}

export function evaluate(doc: Doc, outer: Context): Data {
  if (outer.depth > limits.nesting) doc.fail('This value depends on itself, or on too long a chain of others');
  if (++outer.work.steps > MAX_STEPS) doc.fail(`Working out this value passes the limit of ${MAX_STEPS} steps`);
  const context = { ...outer, depth: outer.depth + 1 };
  const call = callIn(doc);
  if (call) return guarded(doc, call[0], () => invoke(...call, doc, context));
  const unescaped = (text: string): string => (doc.source.isVersion2 ? text.replace(/^\$\$/, '$') : text);
  if (Array.isArray(doc.value)) return doc.items().map((item) => evaluate(item, context));
  if (doc.isMap) return new Map(doc.entries().map(([key, member]) => [unescaped(key), evaluate(member, context)]));
  return typeof doc.value === 'string' ? unescaped(doc.value) : (doc.value ?? null);
}

/** A value that is needed now. Only a draft may leave it `undefined`. */
export function settled(value: Data, doc: Doc, scope: Scope): Data | undefined {
  const late = lateIn(value);
  if (!late) return value;
  if (late.input === undefined) return doc.unsupported('a value that is needed to solve, but known only once deployed');
  if (scope.world.isDraft) return undefined;
  return doc.fail(
    `The input "${late.input}" needs a value, since a choice rests on it`,
    `Give -P ${late.input}=VALUE.`,
  );
}

function invoke(name: string, written: Doc, doc: Doc, context: Context): Data {
  const { scope, self } = context;
  const argumentsIn = (mode: Context): Data[] => written.several().map((each) => evaluate(each, mode));
  const fixed: Context = context.inputs === 'late' ? { ...context, inputs: 'fixed' } : context;
  if (name === 'value') return descend(context.value ?? null, argumentsIn(fixed)) ?? null;
  if (name === 'node_index')
    return (self instanceof Requirement ? self.source : self instanceof Node ? self : undefined)?.index ?? 0;
  if (name === 'get_nodes_of_type') {
    const type = scope.world.types.require('node', written.several()[0] ?? written);
    return [...scope.templates].filter(([, [node]]) => node?.type.derivesFrom(type)).map(([each]) => each);
  }
  if (GETTERS.includes(name)) {
    const path = argumentsIn(fixed);
    return settled(path, doc, scope) ? get(name, path, doc, context) : (lateIn(path) as Late);
  }
  if (!OPERATORS.includes(name))
    return doc.unsupported(`the function "${name}"`, suggest(name, [...OPERATORS, ...GETTERS]));
  const given = argumentsIn(context);
  if (!lateIn(given)) return operate(name, given);
  const hot = inHot(name, given);
  if (hot) return new Late(hot, lateIn(given)?.input);
  if (context.inputs !== 'late') return lateIn(given) as Late;
  const known = argumentsIn(fixed);
  return settled(known, doc, scope) ? operate(name, known) : (lateIn(known) as Late);
}

function get(name: string, path: Data[], doc: Doc, context: Context): Data {
  const [first = null, ...rest] = path;
  const missing = (): never => doc.fail(`${name}: nothing is at [${path.map(textOf).join(', ')}]`);
  if (name === 'get_input') {
    const found = descend(inputValue(textOf(first), doc, context), rest);
    return found === undefined ? missing() : found;
  }
  for (const entity of entitiesNamed(textOf(first), doc, context)) {
    const { stack } = entity.scope.world;
    if (name === 'get_artifact') {
      const [artifact, location = 'LOCAL_FILE', isRemoved] = rest;
      if (location !== 'LOCAL_FILE' || isRemoved === true)
        doc.unsupported('get_artifact that moves or removes the file', 'Give the artifact a deploy_path.');
      return stack ? stack.artifactPath(entity, textOf(artifact), doc, context.reader) : new Late(null);
    }
    if (name === 'get_operation_output')
      return stack ? (stack.operationOutput(entity, textOf(rest[1]), textOf(rest[2])) ?? missing()) : new Late(null);
    const found = followPath(entity, rest, name === 'get_attribute', doc, context);
    if (found !== undefined) return found;
  }
  return missing();
}

/** `str_replace` takes numbers, where `list_join` does not. */
function concatenation(parts: readonly Data[]): object {
  const literal = parts.map((part) => (lateIn(part) ? '' : textOf(part))).join('');
  let mark = '%';
  while (literal.includes(mark)) mark += '~';
  const params = new Map<string, Data>();
  const template = parts.map((part) => {
    if (!lateIn(part)) return part === null ? '' : textOf(part);
    const placeholder = `${mark}${params.size + 1}${mark}`;
    params.set(placeholder, part);
    return placeholder;
  });
  return { str_replace: { template: template.join(''), params } };
}

function inHot(name: string, given: Data[]): object | undefined {
  const [first, second = '', third] = given;
  if (name === 'concat') return given.some(Array.isArray) ? { list_concat: given } : concatenation(given);
  if (name === 'join' && first instanceof Late) return { list_join: [second, first] };
  if (name === 'join') return concatenation(listOf(first).flatMap((part, index) => (index ? [second, part] : [part])));
  if (name === 'token' && textOf(second).length === 1) return { str_split: [textOf(second), first, third] };
  return undefined;
}
