// How the functions of the library are declared. Several may share a name; the first whose parameters fit is called.
import { Pattern } from '../constraints/pattern.js';
import type { Numeric } from '../values/python-number.js';
import { isInteger, isNumeric } from '../values/value.js';
import { type Context, counted, type Data, DataSet, Dict, isCollection, type Lambda } from './data.js';

/** An argument, evaluated at most once if its value is wanted. */
export interface Argument {
  value(): Data;
  /** Evaluates it anew, with variables bound, on top of its own context or the given one. */
  run(args: readonly Data[], named?: Iterable<readonly [string, Data]>, context?: Context): Data;
}

export const MISFIT = Symbol('misfit');

export interface Parameter<T> {
  take(argument: Argument): T | typeof MISFIT;
  /** Makes it optional. */
  readonly fallback?: { readonly value: unknown };
  /** Takes all the remaining arguments, or all those of the form `key => value`. */
  readonly gathers?: 'rest' | 'pairs';
}

export interface Overload {
  readonly name: string;
  readonly isFunction: boolean;
  readonly isMethod: boolean;
  readonly parameters: readonly (readonly [string, Parameter<unknown>])[];
  apply(args: Record<string, unknown>, context: Context): Data;
}

/** A parameter that takes the values which pass a test. */
export function typed<T extends Data>(fits: (data: Data) => data is T): Parameter<T> {
  return {
    take(argument) {
      const data = argument.value();
      return fits(data) ? data : MISFIT;
    },
  };
}

function converted<T, U>(parameter: Parameter<T>, convert: (taken: T) => U): Parameter<U> {
  return {
    take(argument) {
      const taken = parameter.take(argument);
      return taken === MISFIT ? MISFIT : convert(taken);
    },
  };
}

export const any: Parameter<Data> = { take: (argument) => argument.value() };
export const text = typed((data): data is string => typeof data === 'string');
export const flag = typed((data): data is boolean => typeof data === 'boolean');
export const number: Parameter<Numeric> = typed(isNumeric);
export const exactInteger: Parameter<bigint> = converted(typed(isInteger), (taken) => BigInt(taken));
/** A count or a position. */
export const int: Parameter<number> = converted(typed(isInteger), Number);
export const list = typed((data): data is Data[] => Array.isArray(data));
export const dict = typed((data): data is Dict => data instanceof Dict);
export const set = typed((data): data is DataSet => data instanceof DataSet);
export const regex = typed((data): data is Pattern => data instanceof Pattern);
/** Any collection. Each item that is taken from it costs a step. */
export const items: Parameter<Iterable<Data>> = converted(typed(isCollection), (collection) => ({
  [Symbol.iterator]: () => counted(collection),
}));
export const lambda: Parameter<(...args: Data[]) => Data> = {
  take:
    (argument) =>
    (...args) =>
      argument.run(args),
};
export const unevaluated: Parameter<Argument> = { take: (argument) => argument };
/** A lambda that may also be given variables by name. */
export const body: Parameter<Lambda> = { take: (argument) => (args, named) => argument.run(args, named) };
/** The evaluator fills this in itself. */
export const pairs: Parameter<(readonly [Argument, Argument])[]> = { take: () => MISFIT, gathers: 'pairs' };

export function optional<T>(parameter: Parameter<T>): Parameter<T | undefined>;
export function optional<T>(parameter: Parameter<T>, value: T): Parameter<T>;
export function optional<T>(parameter: Parameter<T>, value?: T): Parameter<T | undefined> {
  return { ...parameter, fallback: { value } };
}

export const nullable = <T>(parameter: Parameter<T>): Parameter<T | null> => ({
  take: (argument) => (argument.value() === null ? null : parameter.take(argument)),
});

export const rest = <T>(parameter: Parameter<T>): Parameter<T[]> =>
  ({ ...parameter, gathers: 'rest' }) as Parameter<unknown> as Parameter<T[]>;

type Parameters = Record<string, Parameter<unknown>>;
type Taken<P extends Parameters> = { [K in keyof P]: P[K] extends Parameter<infer T> ? T : never };
type Declare = <P extends Parameters>(
  name: string,
  parameters: P,
  apply: (args: Taken<P>, context: Context) => Data,
) => Overload;

const declarer =
  (isFunction: boolean, isMethod: boolean): Declare =>
  (name, parameters, apply) => ({ name, isFunction, isMethod, parameters: Object.entries(parameters), apply });

/** Called as `name(a, b)`. */
export const func = declarer(true, false);
/** Called as `a.name(b)`. */
export const method = declarer(false, true);
/** Called either way. */
export const either = declarer(true, true);

export const operator = <L, R>(
  symbol: string,
  left: Parameter<L>,
  right: Parameter<R>,
  apply: (left: L, right: R) => Data,
): Overload => func(`operator ${symbol}`, { left, right }, (args) => apply(args.left as L, args.right as R));
