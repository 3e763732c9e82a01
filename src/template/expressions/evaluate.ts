import { type Problem, ProblemError, type Report } from '../diagnostics/diagnostic.js';
import { Fault, problemOf, wrongKind } from '../diagnostics/fault.js';
import { suggest } from '../diagnostics/suggest.js';
import { limits } from '../limits.js';
import type { Call, CallContext, Expression, Scope } from '../model.js';
import { footprint } from '../size.js';
import { identical } from '../values/identical.js';
import { hasSecret, UNKNOWN, type Unknown, unwrap, type Value, type ValueMap } from '../values/value.js';
import { inStep, type Step, SUSPENDED } from '../work/budget.js';

/** A call that took longer is not made again when its step is. */
const WORTH_SAVING_MS = 0.05;

type Argument = Exclude<Value, Unknown>;

/** A call that an earlier run of the step made, or was making when it was suspended. */
interface SavedCall {
  readonly argument: Argument;
  readonly result?: Value;
  readonly size?: number;
}

/** In a scope's conditions, marks one that is being decided. */
const DECIDING = Symbol('deciding');

class Evaluation implements CallContext {
  /** A call that leaves this unchanged depends on its argument alone. */
  private scopeReads = 0;

  constructor(
    private readonly givenScope: Scope,
    private readonly step: Step,
    private readonly report?: Report,
    private readonly conditionDepth = 0,
  ) {}

  get scope(): Scope {
    this.scopeReads++;
    return this.givenScope;
  }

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
      conditions.set(name, new Evaluation(this.scope, this.step, undefined, this.conditionDepth + 1).value(definition));
    } catch (error) {
      if (this.step.pending) conditions.delete(name);
      else conditions.set(name, error);
      throw error;
    }
    return conditions.get(name);
  }

  private call(call: Call): Value {
    const argument = this.value(call.argument) ?? null;
    if (argument === UNKNOWN) return UNKNOWN;
    try {
      return this.apply(call, argument);
    } catch (error) {
      if (this.step.pending) throw SUSPENDED;
      if (error instanceof ProblemError) return this.fail(error.problem);
      return this.fail(problemOf(error, call.place, call.name && `${call.name}: `, hasSecret(argument)));
    }
  }

  private apply(call: Call, given: Argument): Value {
    const { step, scopeReads } = this;
    step.check();
    const earlier = this.savedCalls?.get(call)?.findLast(({ argument }) => identical(argument, given));
    if (earlier?.result !== undefined) {
      step.replay(earlier.size ?? 0);
      return earlier.result;
    }
    // Sliced work finds its progress by the identity of the argument.
    const argument = earlier?.argument ?? given;
    const start = performance.now();
    let isSaved = false;
    try {
      if (call.argument.kind !== 'literal') call.function.check?.(unwrap(argument));
      const result = call.function.apply(argument, this);
      if (this.scopeReads !== scopeReads) {
        if (typeof result === 'object') footprint(result);
        return result;
      }
      const size = footprint(result);
      step.build(size);
      const milliseconds = performance.now() - start;
      if (step.maySuspend && (earlier || milliseconds > WORTH_SAVING_MS)) {
        this.save(call, { argument, result, size });
        isSaved = true;
        step.save(milliseconds);
      }
      return result;
    } catch (error) {
      if (step.pending && !isSaved && !earlier) this.save(call, { argument });
      throw error;
    }
  }

  /** Stacks that share a template share its calls, so these are kept for each stack. */
  private get savedCalls(): Map<Call, SavedCall[]> | undefined {
    return this.step.memo.get(this.givenScope.conditions) as Map<Call, SavedCall[]> | undefined;
  }

  private save(call: Call, saved: SavedCall): void {
    const calls = this.savedCalls ?? new Map<Call, SavedCall[]>();
    this.step.memo.set(this.givenScope.conditions, calls.set(call, [...(calls.get(call) ?? []), saved]));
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
  return inStep((step) => new Evaluation(scope, step, report).value(expression) ?? null);
}

/** Whether the condition of a resource or an output holds. */
export function isEnabled(condition: Expression | undefined, scope: Scope, report?: Report): boolean | Unknown {
  const holds = condition === undefined || evaluate(condition, scope, report);
  return holds === UNKNOWN ? UNKNOWN : holds === true;
}

/** Warns of named conditions that cannot be decided. As in Heat, only the use of one is an error. */
export function checkConditions(scope: Scope, report: Report): void {
  for (const name of scope.template.conditions.keys()) {
    try {
      inStep((step) => new Evaluation(scope, step).decide(name));
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      report({ ...error.problem, severity: 'warning' });
    }
  }
}
