// Parsed values to expressions. Whatever holds no call stays one literal.
import type { Place, Problem, Report } from '../diagnostics/diagnostic.js';
import { errorAt, problemOf } from '../diagnostics/fault.js';
import { conditionResult, decide } from '../functions/logic.js';
import { cfnGetAtt, getResource, ref } from '../functions/lookups.js';
import { concatenate } from '../functions/text.js';
import { limits } from '../limits.js';
import { type Expression, literal, type TemplateFunction } from '../model.js';
import { isMap, type Value, type ValueMap } from '../values/value.js';
import type { Version } from './versions.js';

const NOTHING: Expression = { kind: 'nothing' };
const TAKES_CONDITIONS = new Set(['Fn::And', 'Fn::Or', 'Fn::Not']);

/** A value with more members than this, at any depth, is not searched for calls twice. */
const WORTH_REMEMBERING = 1000;

/** `{Condition: name}` is CloudFormation's way to write a condition's name. */
function conditionName(value: Value): Value {
  const name = isMap(value) && value.size === 1 ? value.get('Condition') : undefined;
  return typeof name === 'string' ? name : value;
}

function splitAttribute(text: string): Value {
  const dot = text.indexOf('.');
  return dot < 0 ? text : [text.slice(0, dot), text.slice(dot + 1)];
}

export class Compiler {
  /** The path to the value in hand. It is copied only where a place is needed. */
  private path: (string | number)[] = [];
  private inCondition = false;
  /** Set where the value in hand may never be evaluated, so that a fault in it is not yet an error. */
  private isOptional = false;
  /** The calls that have been met since `at`. */
  private calls = 0;
  private visited = 0;
  /** Large values with no call in them. Aliases may repeat one a million times. */
  private readonly plain = new Set<Value>();

  constructor(
    private readonly file: string,
    private readonly version: Version,
    private readonly resources: ValueMap,
    private readonly report: Report,
  ) {}

  /** Starts on a member of a section. */
  at(path: (string | number)[], isOptional = false): this {
    this.path = path;
    this.isOptional = isOptional;
    this.calls = 0;
    return this;
  }

  value(value: Value): Expression {
    return this.dynamic(value) ?? literal(value);
  }

  /** A value that goes through a check of the language's own. */
  checked(check: TemplateFunction, value: Value): Expression {
    return this.call('', check, value);
  }

  /** A boolean, a name or a call, where a condition is used. */
  condition(value: Value): Expression {
    if (typeof value === 'boolean' || value === null) return literal(value ?? true);
    return this.conditionCall(decide, this.version.format === 'cfn' ? conditionName(value) : value);
  }

  /** A member of the conditions section. */
  namedCondition(value: Value): Expression {
    if (typeof value === 'boolean' || conditionName(value) !== value) return this.condition(value);
    const expression = this.conditionCall(conditionResult, value);
    if (expression.kind !== 'call' || ['call', 'fault'].includes(expression.argument.kind)) return expression;
    return this.fault(errorAt(this.place(), 'A condition must be a boolean or a call of a condition function'));
  }

  private conditionCall(check: TemplateFunction, value: Value): Expression {
    this.inCondition = true;
    const expression = this.call('', check, value);
    this.inCondition = false;
    return expression;
  }

  private place(): Place {
    return { file: this.file, path: this.path.slice() };
  }

  private fault(problem: Problem): Expression {
    if (!this.isOptional) this.report(problem);
    return { kind: 'fault', problem };
  }

  private under<T>(step: string | number, compile: () => T): T {
    this.path.push(step);
    const result = compile();
    this.path.pop();
    return result;
  }

  private member(step: string | number, value: Value): Expression | undefined {
    const before = ++this.visited;
    if (typeof value !== 'object' || value === null) return undefined;
    if (!this.inCondition && this.plain.has(value)) return undefined;
    if (this.calls > limits.callsInPart) return NOTHING;
    this.path.push(step);
    const expression = this.dynamic(value);
    this.path.pop();
    // Some names are functions only in a condition.
    if (!expression && !this.inCondition && this.visited - before > WORTH_REMEMBERING) this.plain.add(value);
    return expression;
  }

  /** Gives `undefined` for a value with no call in it. */
  private dynamic(value: Value): Expression | undefined {
    if (Array.isArray(value)) {
      let items: Expression[] | undefined;
      for (let index = 0; index < value.length; index++) {
        const expression = this.member(index, value[index] as Value);
        if (expression) items ??= value.slice(0, index).map(literal);
        items?.push(expression ?? literal(value[index] as Value));
      }
      return items && { kind: 'list', items };
    }
    if (!isMap(value) || value.size === 0) return undefined;
    let calls: Map<string, Expression> | undefined;
    for (const [key, member] of value) {
      const call = value.size === 1 ? this.namedCall(key, member) : undefined;
      if (call) return call;
      const expression = this.member(key, member);
      if (expression) calls = (calls ?? new Map()).set(key, expression);
    }
    if (!calls) return undefined;
    return { kind: 'map', members: [...value].map(([key, member]) => [key, calls.get(key) ?? literal(member)]) };
  }

  private namedCall(name: string, argument: Value): Expression | undefined {
    const { functions, conditionFunctions, date, format } = this.version;
    const allowed = (this.inCondition ? conditionFunctions : functions).get(name);
    const entry = allowed ?? functions.get(name);
    if (!entry) return undefined;
    if (++this.calls > limits.callsInPart)
      return this.refuse(`This value calls more functions than the limit of ${limits.callsInPart}`);
    return this.under(name, () => {
      if ('replacement' in entry) return this.refuse(`${name} is not in version ${date}`, `Use ${entry.replacement}.`);
      if (!allowed) {
        return this.refuse(
          `${name} cannot be used in a condition`,
          `Use ${[...conditionFunctions.keys()].join(', ')}.`,
        );
      }
      if ('macro' in entry) {
        return entry.macro === 'sub' ? this.substitution(argument) : this.choice(name, argument, entry.macro === 'if');
      }
      if (entry === ref) return this.reference(argument);
      if (format === 'hot') return this.call(name, entry, argument);
      if (entry === cfnGetAtt && typeof argument === 'string') return this.call(name, entry, splitAttribute(argument));
      const hasConditions = TAKES_CONDITIONS.has(name) && Array.isArray(argument);
      return this.call(name, entry, hasConditions ? argument.map(conditionName) : argument);
    });
  }

  private refuse(message: string, suggestion?: string): Expression {
    return this.fault(errorAt({ ...this.place(), atKey: true }, message, suggestion));
  }

  private call(name: string, called: TemplateFunction, written: Value): Expression {
    const argument = this.value(written);
    try {
      if (argument.kind === 'literal' || argument.kind === 'list' || argument.kind === 'map') called.check?.(written);
    } catch (error) {
      return this.fault(problemOf(error, this.place(), name && `${name}: `, false));
    }
    return { kind: 'call', name, function: called, argument, place: this.place() };
  }

  private reference(name: Value): Expression {
    if (name === 'AWS::NoValue' && this.version.format === 'cfn') return NOTHING;
    const isResource = !this.inCondition && typeof name === 'string' && this.resources.has(name);
    return this.call('Ref', isResource ? getResource : ref, name);
  }

  private choice(name: string, argument: Value, needsBoth: boolean): Expression {
    if (!Array.isArray(argument) || argument.length > 3 || argument.length < (needsBoth ? 3 : 2)) {
      return this.refuse(`${name}: the argument must be a list of the form [condition, value if true, value if false]`);
    }
    const test = this.under(0, () => this.condition(argument[0] ?? null));
    const { isOptional } = this;
    this.isOptional = true;
    const [whenTrue = NOTHING, whenFalse = NOTHING] = argument
      .slice(1)
      .map((branch, index) => this.member(index + 1, branch) ?? literal(branch));
    this.isOptional = isOptional;
    return { kind: 'if', test, whenTrue, whenFalse };
  }

  /** `Fn::Sub`. In any other shape than CloudFormation's it stays data, as it is in Heat. */
  private substitution(argument: Value): Expression | undefined {
    const [text, variables = new Map(), ...rest] = Array.isArray(argument) ? argument : [argument];
    if (typeof text !== 'string' || !isMap(variables) || rest.length > 0) return undefined;
    const own = new Map<string, Expression>();
    for (const [name, value] of variables) {
      own.set(name, this.under(1, () => this.member(name, value)) ?? literal(value));
    }
    const items = text.split(/\$\{([^{}]*)\}/).map((part, index) => {
      if (index % 2 === 0) return literal(part);
      if (part.startsWith('!')) return literal(`\${${part.slice(1)}}`);
      const name = part.trim();
      const isAttribute = name.includes('.') && !own.has(name);
      return isAttribute
        ? this.call('Fn::Sub', cfnGetAtt, splitAttribute(name))
        : (own.get(name) ?? this.reference(name));
    });
    const parts: Expression = { kind: 'list', items };
    return { kind: 'call', name: 'Fn::Sub', function: concatenate, argument: parts, place: this.place() };
  }
}
