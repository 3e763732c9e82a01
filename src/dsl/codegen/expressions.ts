// A template's values as TypeScript expressions.

import type { Version } from '../../template/expressions/versions.js';
import { piecesOf } from '../../template/functions/replace.js';
import {
  Float,
  isMap,
  type PropertyKind,
  type PropertySchema,
  type Value,
  type ValueMap,
} from '../../template/index.js';
import { flawIn } from '../ref.js';
import type { Position } from '../synth/lower.js';
import { hasFunction } from '../synth/version.js';
import { choicesOf, type Described, isRequired } from './bindings.js';
import { type Code, callOf, escaped, listOf, memberOf, objectOf, print, quoted } from './code.js';
import { ANY, argumentsOf, PSEUDO_PARAMETERS, SIGNATURES, TEST } from './signatures.js';

export type Section = 'parameters' | 'conditions' | 'resources';

export interface Variable {
  readonly name: string;
  readonly gives: PropertyKind;
  /** For a resource of a known type. */
  readonly type?: Described;
}

export interface Surroundings {
  readonly version: Version;
  /** The variable of a declaration, if it can be declared before the statement in hand. */
  variable(section: Section, name: Value | undefined): Variable | undefined;
  /** Notes an import from `convect/dsl`, and gives its name. */
  use(name: string): string;
}

/** Code, and the kinds that the compiler takes it to have. */
interface Typed {
  readonly code: Code;
  readonly kinds: readonly (PropertyKind | 'null')[];
}

const READS = new Set(['get_param', 'get_resource', 'get_attr']);
const typed = (code: Code, kind: PropertyKind | 'null'): Typed => ({ code, kinds: [kind] });
const numeric = (kind: string): string => (kind === 'integer' ? 'number' : kind);
const isStep = (step: Value): boolean => typeof step === 'string' || typeof step === 'number';

/** An object would put keys that look like numbers first, and take "__proto__" for its prototype. */
function fitsAnObject(map: ValueMap): boolean {
  const order = Object.keys(Object.fromEntries(map));
  return !map.has('__proto__') && [...map.keys()].every((key, index) => key === order[index]);
}

function hasMembers(map: ValueMap, { members = {} }: PropertySchema): boolean {
  const lacks = (name: string): boolean => isRequired(name, members) && !map.has(name);
  return [...map.keys()].every((key) => Object.hasOwn(members, key)) && !Object.keys(members).some(lacks);
}

export class Expressions {
  constructor(private readonly around: Surroundings) {}

  /** Code that the compiler accepts where `wanted` goes. */
  write(value: Value, wanted: PropertySchema, position: Position): Code {
    const isTest = wanted === TEST;
    const condition = isTest ? this.around.variable('conditions', value) : undefined;
    if (condition || (isTest && typeof value === 'string')) return condition?.name ?? quoted(value as string);
    const { code, kinds } = this.typed(value, wanted, isTest ? 'test' : position);
    const fits = kinds.every((kind) => kind === 'any' || numeric(kind) === numeric(wanted.kind));
    const isChoice = typeof value !== 'string' || (choicesOf(wanted)?.includes(value) ?? true);
    // Options that are data take only plain numbers and strings.
    const isSpecial = typeof value === 'bigint' || (typeof code !== 'string' && code.hugs && !isMap(value));
    const isAccepted = fits && isChoice && !(position === 'data' && isSpecial);
    return wanted.kind === 'any' || isAccepted ? code : this.unchecked(code);
  }

  private unchecked(code: Code): Code {
    return callOf(this.around.use('unchecked'), [code]);
  }

  private typed(value: Value, wanted: PropertySchema, position: Position): Typed {
    if (typeof value === 'string') {
      const code = value.includes('\n') ? `\`${escaped(value)}\`` : quoted(value);
      return typed(flawIn(value) ? callOf(this.around.use('verbatim'), [code]) : code, 'string');
    }
    if (value instanceof Float) {
      const digits = Object.is(value.value, -0) ? '-0' : String(value.value);
      return typed(Number.isSafeInteger(value.value) ? callOf(this.around.use('float'), [digits]) : digits, 'number');
    }
    if (typeof value === 'bigint') return typed(`${value}n`, 'number');
    if (Array.isArray(value))
      return typed(listOf(value.map((item) => this.write(item, wanted.items ?? ANY, position))), 'list');
    if (isMap(value)) return this.call(value, position) ?? this.map(value, wanted, position);
    return typed(String(value), value === null ? 'null' : (typeof value as 'number' | 'boolean'));
  }

  private map(map: ValueMap, wanted: PropertySchema, position: Position): Typed {
    const isObject = fitsAnObject(map);
    const schemas = isObject && hasMembers(map, wanted) ? wanted.members : undefined;
    const members = Array.from(map, ([key, each]) => [key, this.write(each, schemas?.[key] ?? ANY, position)] as const);
    const code = isObject
      ? objectOf(members)
      : callOf(`new Map<string, ${this.around.use('Data')}>`, [
          listOf(members.map(([key, each]) => listOf([quoted(key), each]))),
        ]);
    return wanted.members && !schemas ? typed(this.unchecked(code), 'any') : typed(code, 'map');
  }

  private callIn(value: Value, position: Position): [name: string, argument: Value] | undefined {
    const [entry] = isMap(value) && value.size === 1 && position !== 'data' ? value : [];
    return entry && hasFunction(this.around.version, entry[0], position !== 'value') ? entry : undefined;
  }

  private call(map: ValueMap, position: Position): Typed | undefined {
    const [name, argument = null] = this.callIn(map, position) ?? [];
    if (name === undefined) return undefined;
    const fn = (method: string, items: Code[]): Code => callOf(`${this.around.use('fn')}.${method}`, items);
    if (name === 'get_file' && typeof argument === 'string') return typed(fn('getFile', [quoted(argument)]), 'string');
    const direct = name === 'str_replace' ? this.templateLiteral(argument) : this.reference(name, argument);
    if (direct) return direct;
    const inner = position === 'value' ? position : 'operand';
    const signature = SIGNATURES.get(name);
    const given = signature && argumentsOf(signature, argument);
    if (!given) return typed(fn('call', [quoted(name), this.write(argument, ANY, inner)]), 'any');
    const method = name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
    if (name !== 'if') {
      const code = fn(
        method,
        given.map(([each, schema]) => this.write(each, schema, inner)),
      );
      return typed(code, name === 'str_split' && given.length > 2 ? 'string' : signature.gives);
    }
    const [test = null, ...values] = argument as Value[];
    const branches = values.map((each) => this.typed(each, ANY, inner));
    const code = fn(method, [this.write(test, TEST, inner), ...branches.map((branch) => branch.code)]);
    return { code, kinds: branches.flatMap((branch) => branch.kinds) };
  }

  private reference(name: string, argument: Value): Typed | undefined {
    const [first, ...path]: Value[] = Array.isArray(argument) ? argument : [argument];
    const pseudo = name === 'get_param' && PSEUDO_PARAMETERS.get(argument);
    if (pseudo) return typed(`${this.around.use('parameter')}.${pseudo}`, 'string');
    const isWellFormed = name === 'get_param' || (name === 'get_attr') === Array.isArray(argument);
    if (!READS.has(name) || !isWellFormed) return undefined;
    const variable = this.around.variable(name === 'get_param' ? 'parameters' : 'resources', first);
    if (!variable) return undefined;
    if (name !== 'get_attr' && path.length === 0) return typed(variable.name, variable.gives);
    const steps = path.map((step) => {
      const code = this.write(step, ANY, 'value');
      return isStep(step) || this.callIn(step, 'value') ? code : this.unchecked(code);
    });
    if (name === 'get_param') return typed(callOf(`${variable.name}.at`, steps), 'any');
    const [key] = path;
    const { attributes = {} } = variable.type?.handlers ?? {};
    if (typeof key !== 'string' || !Object.hasOwn(attributes, key))
      return typed(callOf(`${variable.name}.getAttr`, steps), 'any');
    const attribute = `${variable.name}.attr${memberOf(key)}`;
    return path.length > 1
      ? typed(callOf(`${attribute}.at`, steps.slice(1)), 'any')
      : typed(attribute, attributes[key]?.kind ?? 'any');
  }

  /** Only where each placeholder occurs and reads something, since an unused one is still a dependency. */
  private templateLiteral(argument: Value): Typed | undefined {
    const [template, params] = ['template', 'params'].map((key) => (isMap(argument) ? argument.get(key) : undefined));
    if (typeof template !== 'string' || flawIn(template) || !isMap(params) || (argument as ValueMap).size > 2)
      return undefined;
    const reads = (value: Value): boolean => READS.has(this.callIn(value, 'value')?.[0] ?? '');
    if (params.size === 0 || params.has('') || ![...params.values()].every(reads)) return undefined;
    const pieces = piecesOf(template, [...params.keys()]);
    const found = new Set(pieces.flatMap((piece) => (typeof piece === 'string' ? [] : piece.text)));
    if (found.size < params.size) return undefined;
    const parts = pieces.map((piece) =>
      typeof piece === 'string'
        ? escaped(piece)
        : `\${${print(this.write(params.get(piece.text) ?? null, ANY, 'value'))}}`,
    );
    return typed(`\`${parts.join('')}\``, 'string');
  }
}
