import { type Problem, ProblemError, type Report } from '../diagnostics/diagnostic.js';
import { Fault, problemOf, wrongKind } from '../diagnostics/fault.js';
import { suggest } from '../diagnostics/suggest.js';
import { limits } from '../limits.js';
import type { Call, CallContext, Expression, Scope } from '../model.js';
import { weigh } from '../size.js';
import { hasSecret, UNKNOWN, type Unknown, unwrap, type Value, type ValueMap } from '../values/value.js';

/** In a scope's conditions, marks one that is being decided. */
const DECIDING = Symbol('deciding');

class Evaluation implements CallContext {
  constructor(
    readonly scope: Scope,
    private readonly report?: Report,
    private readonly conditionDepth = 0,
  ) {}

  /** Gives `undefined` for what is left out. */
  value(expression: Expression): Value | undefined {
    switch (expression.kind) {
      case 'literal':
        return expression.value;
      case 'call':
        return this.call(expression);
      case 'list':
        return expression.items.map((item) => this.value(item)).filter((item) => item !== undefined);
      case 'map': {
        const map: ValueMap = new Map();
        for (const [key, member] of expression.members) {
          const value = this.value(member);
          if (value !== undefined) map.set(key, value);
        }
        return map;
      }
      case 'if': {
        const holds = this.value(expression.test);
        return holds === UNKNOWN ? UNKNOWN : this.value(holds ? expression.whenTrue : expression.whenFalse);
      }
      case 'nothing':
        return undefined;
      case 'fault':
        return this.fail(expression.problem);
    }
  }

  decide(condition: Value): boolean | Unknown {
    const name = unwrap(condition) ?? true;
    if (typeof name === 'boolean' || name === UNKNOWN) return name;
    if (typeof name !== 'string') throw wrongKind('A condition', 'a boolean or the name of a condition', name);
    const result = this.scope.conditions.get(name) ?? this.decideAnew(name);
    if (result === DECIDING) throw new Fault((quote) => `The condition ${quote(name)} depends on itself`);
    if (result instanceof ProblemError) throw result;
    return result as boolean | Unknown;
  }

  /** A failure is kept too, so that each use fails alike, with or without a report. */
  private decideAnew(name: string): unknown {
    const { conditions, template } = this.scope;
    const definition = template.conditions.get(name);
    if (!definition) {
      throw new Fault((quote) => `Unknown condition ${quote(name)}`, suggest(name, template.conditions.keys()));
    }
    if (this.conditionDepth >= limits.conditionDepth) {
      throw new Fault(`Conditions refer to each other past the limit of ${limits.conditionDepth} levels`);
    }
    conditions.set(name, DECIDING);
    try {
      conditions.set(name, new Evaluation(this.scope, undefined, this.conditionDepth + 1).value(definition));
    } catch (error) {
      conditions.set(name, error);
      throw error;
    }
    return conditions.get(name);
  }

  private call(call: Call): Value {
    const argument = this.value(call.argument) ?? null;
    if (argument === UNKNOWN) return UNKNOWN;
    try {
      if (call.argument.kind !== 'literal') call.function.check?.(unwrap(argument));
      const result = call.function.apply(argument, this);
      if (typeof result === 'object') weigh(result);
      return result;
    } catch (error) {
      if (error instanceof ProblemError) return this.fail(error.problem);
      return this.fail(problemOf(error, call.place, call.name && `${call.name}: `, hasSecret(argument)));
    }
  }

  private fail(problem: Problem): Unknown {
    if (!this.report) throw new ProblemError(problem);
    this.report(problem);
    return UNKNOWN;
  }
}

/** Without `report`, the first failing call throws a `ProblemError`. With it, each is reported and gives UNKNOWN. */
export function evaluate(expression: Expression, scope: Scope, report?: Report): Value {
  if (expression.kind === 'literal') return expression.value;
  return new Evaluation(scope, report).value(expression) ?? null;
}

/** Whether the condition of a resource or an output holds. */
export function isEnabled(condition: Expression | undefined, scope: Scope, report?: Report): boolean | Unknown {
  const holds = condition === undefined || evaluate(condition, scope, report);
  return holds === UNKNOWN ? UNKNOWN : holds === true;
}

/** Warns of named conditions that cannot be decided. As in Heat, only the use of one is an error. */
export function checkConditions(scope: Scope, report: Report): void {
  const evaluation = new Evaluation(scope);
  for (const name of scope.template.conditions.keys()) {
    try {
      evaluation.decide(name);
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      report({ ...error.problem, severity: 'warning' });
    }
  }
}
