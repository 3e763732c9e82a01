// Logic, comparison, branching and variables.
import { Fault } from '../diagnostics/fault.js';
import { compareText } from '../values/python.js';
import { magnitude } from '../values/python-number.js';
import { isNumeric } from '../values/value.js';
import { spendCharacters } from './budget.js';
import { Context, type Data, isEqual, isTrue, kindOfData } from './data.js';
import { invoke, NoFit, variablesOf } from './interpreter.js';
import {
  any,
  body,
  dict,
  func,
  int,
  items,
  lambda,
  list,
  method,
  type Overload,
  operator,
  optional,
  pairs,
  rest,
  text,
  typed,
  unevaluated,
} from './signature.js';

/** Below, at or above zero. Null comes before everything. */
export function compare(left: Data, right: Data): number {
  if (left === null || right === null) return Number(right === null) - Number(left === null);
  if (typeof left === 'string' && typeof right === 'string') {
    spendCharacters(Math.min(left.length, right.length));
    return compareText(left, right);
  }
  if (!isNumeric(left) || !isNumeric(right)) {
    throw new NoFit(`${kindOfData(left)} and ${kindOfData(right)} cannot be put in order`);
  }
  return Number(magnitude(left) > magnitude(right)) - Number(magnitude(left) < magnitude(right));
}

export const larger = (a: Data, b: Data): Data => (compare(b, a) > 0 ? b : a);
export const smaller = (a: Data, b: Data): Data => (compare(b, a) > 0 ? a : b);

const context = typed((data): data is Context => data instanceof Context);

export const control: readonly Overload[] = [
  operator('and', any, lambda, (left, right) => (isTrue(left) ? right() : left)),
  operator('or', any, lambda, (left, right) => (isTrue(left) ? left : right())),
  func('unary not', { arg: any }, ({ arg }) => !isTrue(arg)),
  func('bool', { value: any }, ({ value }) => isTrue(value)),
  func('isBoolean', { value: any }, ({ value }) => typeof value === 'boolean'),

  operator('=', any, any, isEqual),
  operator('!=', any, any, (left, right) => !isEqual(left, right)),
  operator('<', any, any, (left, right) => compare(left, right) < 0),
  operator('<=', any, any, (left, right) => compare(left, right) <= 0),
  operator('>', any, any, (left, right) => compare(left, right) > 0),
  operator('>=', any, any, (left, right) => compare(left, right) >= 0),
  func('max', { a: any, b: any }, ({ a, b }) => larger(a, b)),
  func('min', { a: any, b: any }, ({ a, b }) => smaller(a, b)),

  func('switch', { cases: pairs }, ({ cases }) => cases.find(([test]) => isTrue(test.value()))?.[1].value() ?? null),
  func('selectCase', { tests: rest(lambda) }, ({ tests }) =>
    [...tests, () => true].findIndex((test) => isTrue(test())),
  ),
  func('selectAllCases', { tests: rest(any) }, ({ tests }) =>
    [...tests.keys()].filter((at) => isTrue(tests[at] ?? null)),
  ),
  func('examine', { tests: rest(any) }, ({ tests }) => tests.map(isTrue)),
  method(
    'switchCase',
    { index: int, cases: rest(lambda) },
    ({ index, cases }) => (cases[index] ?? cases.at(-1))?.() ?? null,
  ),
  func(
    'coalesce',
    { args: rest(unevaluated) },
    ({ args }) => args.find((arg) => arg.value() !== null)?.value() ?? null,
  ),

  operator('->', context, unevaluated, (left, right) => right.run([], undefined, left)),
  func('with', { args: rest(any) }, ({ args }, outer) => new Context(outer, args)),
  func(
    'let',
    { args: rest(any), named: pairs },
    ({ args, named }, outer) => new Context(outer, args, variablesOf(named)),
  ),
  func('def', { name: text, func: unevaluated }, ({ name, func }, outer) => {
    const inner: Context = new Context(outer, [], [], { name, body: (args, named) => func.run(args, named, inner) });
    return inner;
  }),
  method('unpack', { sequence: items, names: rest(text) }, ({ sequence, names }, outer) => {
    const values = [...sequence];
    if (names.length === 0) return new Context(outer, values);
    if (names.length !== values.length) throw new Fault(`unpack() needs ${names.length} items`);
    const named = names.map((name, index) => [name, values[index] ?? null] as const);
    return new Context(outer, [], named);
  }),
  method('assert', { obj: any, condition: body, message: optional(text, 'Assertion failed') }, (args) => {
    if (isTrue(args.condition([args.obj]))) return args.obj;
    throw new Fault((quote) => `assert() failed: ${quote(args.message)}`);
  }),
  func(
    'call',
    { name: text, args: list, kwargs: dict, receiver: optional(any) },
    ({ name, args, kwargs, receiver }, context) => {
      const isMethod = receiver !== undefined;
      return invoke(name, isMethod ? [receiver, ...args] : args, { named: kwargs.entries(), isMethod, context });
    },
  ),
];
