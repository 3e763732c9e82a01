// Evaluates a tree, and chooses among the functions that share a name.
import { Fault } from '../diagnostics/fault.js';
import { suggest } from '../diagnostics/suggest.js';
import { limits } from '../limits.js';
import { spendCharacters, spendSteps } from './budget.js';
import { Context, type Data, kindOfData, textOf } from './data.js';
import type { CallNode, Node } from './parser.js';
import { type Argument, MISFIT, type Overload, type Parameter } from './signature.js';

type Pair = readonly [Argument, Argument];

interface Arguments {
  readonly args: readonly (Argument | undefined)[];
  readonly pairs: readonly Pair[];
}

const NEEDS_A_CLOCK = new Set(['now', 'datetime', 'timespan', 'localtz', 'utctz', 'isDatetime', 'isTimespan']);

/** No function of this name takes these arguments. */
export class NoFit extends Fault {}

const library = new Map<string, Overload[]>();
let depth = 0;

export function register(overloads: readonly Overload[]): void {
  for (const overload of overloads) library.set(overload.name, [...(library.get(overload.name) ?? []), overload]);
}

class Written implements Argument {
  private result?: Data;

  constructor(
    private readonly node: Node,
    private readonly context: Context,
  ) {}

  get kind(): string {
    return this.result === undefined ? 'an expression' : kindOfData(this.result);
  }

  value(): Data {
    if (this.result === undefined) {
      this.result = evaluate(this.node, this.context);
      if (typeof this.result === 'string') spendCharacters(this.result.length);
    }
    return this.result;
  }

  run(args: readonly Data[], named?: Iterable<readonly [string, Data]>, context = this.context): Data {
    return evaluate(this.node, args.length > 0 || named ? new Context(context, args, named) : context);
  }
}

class Given implements Argument {
  constructor(private readonly data: Data) {}

  value(): Data {
    return this.data;
  }

  run(): Data {
    return this.data;
  }
}

function takeAll(parameter: Parameter<unknown>, args: Arguments['args']): unknown {
  const taken = args.map((argument) => (argument ? parameter.take(argument) : MISFIT));
  return taken.includes(MISFIT) ? MISFIT : taken;
}

function bind({ parameters }: Overload, { args, pairs }: Arguments): Record<string, unknown> | undefined {
  if (args.length > parameters.length && !parameters.some(([, { gathers }]) => gathers === 'rest')) return undefined;
  const bound: Record<string, unknown> = {};
  let next = 0;
  let pairsLeft = pairs.length;
  for (const [name, parameter] of parameters) {
    if (parameter.gathers === 'pairs') {
      bound[name] = pairs;
      pairsLeft = 0;
    } else if (parameter.gathers === 'rest') {
      bound[name] = takeAll(parameter, args.slice(next));
      next = Math.max(next, args.length);
    } else {
      let argument = args[next++];
      if (!argument && pairsLeft > 0) {
        argument = pairs.find(([key]) => key.value() === name)?.[1];
        if (argument) pairsLeft--;
      }
      if (!argument && !parameter.fallback) return undefined;
      bound[name] = argument ? parameter.take(argument) : parameter.fallback?.value;
    }
    if (bound[name] === MISFIT) return undefined;
  }
  return pairsLeft === 0 && next >= args.length ? bound : undefined;
}

function refuse(name: string, isMethod: boolean, { args }: Arguments): never {
  if (NEEDS_A_CLOCK.has(name)) {
    throw new Fault(`${name}() is not supported: yaql has no dates and times here`, 'Pass the time in as a parameter.');
  }
  const overloads = library.get(name);
  if (!overloads) throw new Fault((quote) => `unknown function ${quote(name)}`, suggest(name, library.keys()));
  if (!overloads.some((overload) => (isMethod ? overload.isMethod : overload.isFunction))) {
    throw new Fault(`${name} must be called as ${isMethod ? `${name}(value)` : `value.${name}()`}`);
  }
  const kinds = args.map((argument) =>
    argument instanceof Written ? argument.kind : kindOfData(argument?.value() ?? null),
  );
  throw new NoFit(`${name.includes(' ') ? name : `${name}()`} cannot take ${kinds.join(' and ') || 'these arguments'}`);
}

export const valuesOf = (pairs: readonly Pair[]): [Data, Data][] =>
  pairs.map(([key, value]) => [key.value(), value.value()]);
export const variablesOf = (pairs: readonly Pair[]): [string, Data][] =>
  valuesOf(pairs).map(([key, value]) => [textOf(key), value]);

function dispatch(name: string, isMethod: boolean, given: Arguments, context: Context): Data {
  spendSteps();
  const defined = isMethod ? undefined : context.defined(name);
  if (defined) {
    const args = given.args.map((argument) => argument?.value() ?? null);
    return defined(args, variablesOf(given.pairs));
  }
  for (const overload of library.get(name) ?? []) {
    const bound = (isMethod ? overload.isMethod : overload.isFunction) && bind(overload, given);
    if (bound) return overload.apply(bound, context);
  }
  return refuse(name, isMethod, given);
}

const NO_CONTEXT = new Context(undefined, []);

/** Calls a function of the library with values, as another function may need to. */
export function invoke(
  name: string,
  args: readonly Data[],
  {
    named = [],
    isMethod = false,
    context = NO_CONTEXT,
  }: { named?: [Data, Data][]; isMethod?: boolean; context?: Context } = {},
): Data {
  for (const arg of args) if (typeof arg === 'string') spendCharacters(arg.length);
  const pairs = named.map(([key, value]): Pair => [new Given(key), new Given(value)]);
  return dispatch(name, isMethod, { args: args.map((arg) => new Given(arg)), pairs }, context);
}

function evaluateCall(node: CallNode, context: Context): Data {
  const args = node.args.map((arg) => arg && new Written(arg, context));
  if (node.isNullSafe && args[0]?.value() === null) return null;
  const pairs = node.pairs.map(([key, value]): Pair => [new Written(key, context), new Written(value, context)]);
  spendSteps((args.length + pairs.length) / 2);
  return dispatch(node.name, node.isMethod === true, { args, pairs }, context);
}

export function evaluate(node: Node, context: Context): Data {
  if (node.kind === 'constant') return node.value;
  if (node.kind === 'variable') return context.variable(node.name);
  if (depth >= limits.yaqlDepth) throw new Fault(`nesting passes the limit of ${limits.yaqlDepth} levels`);
  depth++;
  try {
    return evaluateCall(node, context);
  } finally {
    depth--;
  }
}
