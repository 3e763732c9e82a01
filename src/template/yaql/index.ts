// yaql on the template's values.
import { LRUCache } from 'lru-cache';
import { Fault } from '../diagnostics/fault.js';
import { keyText } from '../values/json-text.js';
import { isMap, Secret, secret, UNKNOWN, type Value } from '../values/value.js';
import { resetBudget, spendCharacters, spendSteps } from './budget.js';
import { control } from './control.js';
import { Context, counted, type Data, type Deferred, Dict, isCollection, isScalar, kindOfData } from './data.js';
import { evaluate, register } from './interpreter.js';
import { lists } from './lists.js';
import { maps } from './maps.js';
import { math } from './math.js';
import { type Node, parse } from './parser.js';
import { queries } from './queries.js';
import { regexes } from './regex.js';
import { strings } from './strings.js';

// The narrower of two functions with one name comes first: sets before lists, and both before any value.
register([...math, ...strings, ...regexes, ...maps, ...lists, ...queries, ...control]);

const parsed = new LRUCache<string, Node>({
  max: 1000,
  maxSize: 1_000_000,
  sizeCalculation: (_, text) => text.length + 1,
  memoMethod: (text) => parse(text),
});

export const parseExpression = (text: string): Node => parsed.memo(text);

/** Ends an evaluation that has read an unknown value. */
class ReadsUnknown extends Error {}

/** Hands values to an expression, and notes whether it reads a secret one. */
class Input {
  isSecret = false;

  convert(value: Value): Data {
    if (value === UNKNOWN) throw new ReadsUnknown();
    if (value instanceof Secret) {
      this.isSecret = true;
      return this.convert(value.value);
    }
    if (Array.isArray(value)) return value.map((item) => this.convert(item));
    return isMap(value) ? new Dict(Array.from(value, ([key, member]) => [key, this.defer(member)])) : value;
  }

  private defer(value: Value): Deferred {
    let data: Data | undefined;
    return () => {
      data ??= this.convert(value);
      return data;
    };
  }
}

function toValue(data: Data): Value {
  spendSteps();
  if (typeof data === 'string') spendCharacters(data.length);
  if (isScalar(data)) return data;
  if (isCollection(data)) return Array.from(counted(data), toValue);
  if (data instanceof Dict)
    return new Map(data.entries().map(([key, value]) => [keyText(toValue(key)), toValue(value)]));
  throw new Fault(`the result may not hold ${kindOfData(data)}`);
}

/** The result is unknown or secret if the expression reads a part of the data that is. */
export function evaluateYaql(expression: string, data: Value): Value {
  const input = new Input();
  resetBudget();
  try {
    const context = new Context(undefined, [input.convert(new Map([['data', data]]))]);
    const result = toValue(evaluate(parseExpression(expression), context));
    return input.isSecret ? secret(result) : result;
  } catch (error) {
    if (error instanceof ReadsUnknown) return UNKNOWN;
    // Lists within lists, or queries on queries, have used up the stack.
    throw error instanceof RangeError ? new Fault('the expression builds something too deep or too large') : error;
  }
}
