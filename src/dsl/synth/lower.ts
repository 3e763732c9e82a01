// A program's values to those of one template. A reference to another template goes through parameters and outputs.
import { relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Version } from '../../template/expressions/versions.js';
import { Float, fromPlain, limits, stringifyJson, type Value, type ValueMap } from '../../template/index.js';
import type { ResourceDeclaration, Unit } from '../declarations.js';
import { fn } from '../functions.js';
import type { Condition } from '../inputs.js';
import { describe, flawIn, notKnownYet, partsOf, refOf, termOf } from '../ref.js';
import { isPlainObject } from '../scope.js';
import type { Call, Declared, Term } from '../terms.js';
import { freeName, labelOf, replacementOf } from './text.js';
import { argumentVersion, attributeVersion, HOT_VERSIONS, hasFunction, SINCE } from './version.js';

/** A `test` is where a condition goes, an `operand` is inside one, and no function runs in `data`. */
export type Position = 'value' | 'test' | 'operand' | 'data';

const ONLY_TESTS = new Set(['equals', 'not', 'and', 'or']);
const TAKE_TESTS = new Set(['not', 'and', 'or']);

const callOf = (name: string, argument: Value): Value => new Map([[name, argument]]);
const asValue = (test: Term): Call => ({ kind: 'call', name: 'if', argument: [refOf(test), true, false] });

/** A resource's own condition, with those of the flattened components around it. */
export function conditionOf({ scope, body: { options } }: ResourceDeclaration): Condition | undefined {
  const tests = scope.conditions.concat(options.condition ?? []);
  return tests.length > 1 ? fn.and(...tests) : tests[0];
}

/** Values that cross the edge of a nested template, each under one name. */
class Crossing {
  readonly values: ValueMap = new Map();
  private readonly names = new Map<string, string>();

  nameOf(term: Term, value: Value): string {
    const identity = stringifyJson(value);
    const name = this.names.get(identity) ?? freeName(labelOf(term), (each) => this.values.has(each));
    this.names.set(identity, name);
    this.values.set(name, value);
    return name;
  }
}

export class Lowering {
  /** The oldest version that serves so far. */
  needed: string = SINCE.start;
  readonly children = new Map<Unit, Lowering>();
  /** What the parent passes in, the parameters that take it, and the parent's resources that must come first. */
  readonly imports = new Crossing();
  readonly parameters: ValueMap = new Map();
  readonly awaited = new Set<string>();
  readonly exports = new Crossing();

  constructor(
    readonly unit: Unit,
    private readonly folder: string,
    private readonly pinned?: Version,
    readonly parent?: Lowering,
  ) {
    for (const { nested } of unit.resources.values())
      if (nested) this.children.set(nested, new Lowering(nested, folder, pinned, this));
  }

  need(date: string): void {
    if (date > this.needed) this.needed = date;
  }

  lower(given: unknown, position: Position = 'value', depth = 0): Value {
    if (depth > limits.nesting) throw new Error(`A value is nested more than ${limits.nesting} levels deep.`);
    const term = termOf(given);
    if (term) return this.term(term, position, depth);
    if (typeof given === 'string') return this.text(given, position, depth);
    if (given === null || ['number', 'bigint', 'boolean'].includes(typeof given)) return fromPlain(given);
    if (given instanceof URL)
      return given.protocol === 'file:' ? relative(this.folder, fileURLToPath(given)).replaceAll(sep, '/') : given.href;
    const inner = position === 'test' ? 'operand' : position;
    if (Array.isArray(given)) return given.map((item) => this.lower(item, inner, depth + 1));
    if (!(given instanceof Map || isPlainObject(given))) {
      const what = given === undefined ? 'undefined' : `a ${(given as object).constructor?.name}`;
      throw new Error(`A template cannot hold ${what}. It holds text, numbers, booleans, null, lists and maps.`);
    }
    const map: ValueMap = new Map();
    for (const [key, member] of given instanceof Map ? given : Object.entries(given))
      if (member !== undefined) map.set(this.key(String(key)), this.lower(member, inner, depth + 1));
    return map;
  }

  /** The name here of what must come before a resource, unless it is the parent's business. */
  dependency(given: unknown): string | undefined {
    if (typeof given === 'string') return this.key(given);
    const term = termOf(given);
    if (term?.kind !== 'resource') throw new Error('A resource can only depend on resources, or on their names.');
    if (term.owner === this.unit) return term.name;
    const child = this.childHolding(term);
    if (child) return child.unit.path.at(-1);
    const above = this.above(term).dependency(given);
    if (above !== undefined) this.awaited.add(above);
    return undefined;
  }

  private key(key: string): string {
    const [literal, term] = partsOf(key);
    if (typeof term === 'object') throw new Error(notKnownYet(term, 'It cannot be a key. Use fn.mapReplace.'));
    return this.text(literal as string, 'data', 0) as string;
  }

  private text(text: string, position: Position, depth: number): Value {
    const parts = partsOf(text);
    for (const part of parts) {
      const flaw = typeof part === 'string' && flawIn(part);
      if (flaw) throw new Error(flaw);
    }
    if (parts.length === 1) return text;
    return this.term(position === 'data' ? (parts[1] as Term) : replacementOf(parts), position, depth);
  }

  private term(term: Term, position: Position, depth: number): Value {
    if (term.kind === 'float') return new Float(term.value);
    if (term.kind === 'verbatim') return term.value;
    if (position === 'data') throw new Error(notKnownYet(term, 'Here only a constant will do.'));
    if (term.kind === 'call') return this.call(term, position, depth);
    if (position !== 'value' && term.kind !== 'parameter' && !(term.kind === 'condition' && position === 'test'))
      throw new Error(`${describe(term)} cannot be read here: a condition compares only parameters and constants.`);
    if (term.owner !== this.unit) return this.foreign(term, depth);
    if (term.kind === 'condition') return position === 'test' ? term.name : this.call(asValue(term), position, depth);
    if (term.kind === 'resource') return callOf('get_resource', term.name);
    const path = [term.name, ...(this.lower(term.path, position, depth + 1) as Value[])];
    if (term.kind === 'parameter') return callOf('get_param', path.length === 1 ? term.name : path);
    this.need(attributeVersion(term.path));
    return callOf('get_attr', path);
  }

  private call(call: Call, position: Position, depth: number): Value {
    const { name, argument } = call;
    if (position === 'value' && ONLY_TESTS.has(name)) return this.call(asValue(call), position, depth);
    const inCondition = position !== 'value';
    const first = HOT_VERSIONS.find((version) => hasFunction(version, name, inCondition));
    if (!first) throw new Error(inCondition ? `A condition cannot use ${name}.` : `HOT has no function "${name}".`);
    if (this.pinned && !hasFunction(this.pinned, name, inCondition))
      throw new Error(`Version ${this.pinned.date} has no ${name} here. Take "version" out of the stack's settings.`);
    this.need(first.date);
    this.need(argumentVersion(call));

    const lowerAs = (value: unknown, at: Position): Value => this.lower(value, at, depth + 1);
    const inner = TAKE_TESTS.has(name) ? 'test' : inCondition ? 'operand' : 'value';
    if (!Array.isArray(argument)) return callOf(name, lowerAs(argument, inner));
    return callOf(
      name,
      argument.map((item, index) => lowerAs(item, name === 'if' && index === 0 ? 'test' : inner)),
    );
  }

  private childHolding({ owner }: Declared): Lowering | undefined {
    let unit: Unit | undefined = owner;
    while (unit && unit.parent !== this.unit) unit = unit.parent;
    return unit && this.children.get(unit);
  }

  private above(term: Declared): Lowering {
    if (this.parent) return this.parent;
    throw new Error(`${describe(term)} belongs to another stack.`);
  }

  /** A guard where the value is used does not reach over the edge, so a resource that may be off gets one here. */
  private handedOver(term: Declared, depth: number): Value {
    const isOwn = term.owner === this.unit && (term.kind === 'resource' || term.kind === 'attribute');
    const name = isOwn ? term.name : this.childHolding(term)?.unit.path.at(-1);
    const resource = name === undefined ? undefined : this.unit.resources.get(name);
    const test = resource && conditionOf(resource);
    return this.lower(test === undefined ? refOf(term) : fn.if(test, refOf(term), null), 'value', depth + 1);
  }

  private foreign(term: Declared, depth: number): Value {
    const child = this.childHolding(term);
    if (child) {
      const name = child.exports.nameOf(term, child.handedOver(term, depth));
      return callOf('get_attr', [child.unit.path.at(-1) ?? '', name]);
    }
    const value = this.above(term).handedOver(term, depth);
    // Only a json parameter takes a value of any type unchanged, and only inside a list or a map.
    const type = term.shape === undefined || term.shape === 'texts' ? 'json' : term.shape;
    const name = this.imports.nameOf(term, type === 'json' ? new Map([['value', value]]) : value);
    this.parameters.set(name, fromPlain({ type, hidden: term.hidden || undefined }));
    return callOf('get_param', type === 'json' ? [name, 'value'] : name);
  }
}
