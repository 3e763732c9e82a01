// Functions of conditions, and the steps that check a condition or a policy.
import { Fault, wrongKind } from '../diagnostics/fault.js';
import { suggest } from '../diagnostics/suggest.js';
import type { TemplateFunction } from '../model.js';
import { pythonEquals } from '../values/python.js';
import { UNKNOWN, unwrap, type Value } from '../values/value.js';
import { asList, asText, listOf, whole } from './arguments.js';

export const equals: TemplateFunction = {
  description: 'Tells whether two values are equal.',
  check: listOf('[value, value]', 2),
  apply: whole((argument) => {
    const [left = null, right = null] = asList(argument);
    return pythonEquals(left, right);
  }),
};

const negate = (holds: Value): Value => (holds === UNKNOWN ? UNKNOWN : !holds);

export const not: TemplateFunction = {
  description: 'Negates a condition.',
  check(argument) {
    if (argument === null) throw wrongKind('the argument', 'a condition', argument);
  },
  apply: (argument, context) => negate(context.decide(argument)),
};

export const cfnNot: TemplateFunction = {
  description: not.description,
  check: listOf('[condition]', 1),
  apply: (argument, context) => negate(context.decide(asList(argument)[0] ?? null)),
};

function junction(description: string, decisive: boolean): TemplateFunction {
  return {
    description,
    check: listOf('[condition, condition, ...]', 2, Infinity),
    apply(argument, context) {
      let result: Value = !decisive;
      for (const condition of asList(argument)) {
        const holds = context.decide(condition);
        if (holds === decisive) return decisive;
        if (holds === UNKNOWN) result = UNKNOWN;
      }
      return result;
    },
  };
}

export const and = junction('Tells whether all of the conditions hold.', false);
export const or = junction('Tells whether any of the conditions holds.', true);

export const decide: TemplateFunction = {
  description: 'Tells whether a named condition holds.',
  apply: (argument, context) => context.decide(argument),
};

export const conditionResult: TemplateFunction = {
  description: 'Checks the result of a named condition.',
  apply(argument) {
    if (typeof unwrap(argument) !== 'boolean') throw wrongKind('A condition', 'a boolean', argument);
    return unwrap(argument);
  },
};

const POLICIES = ['Delete', 'Retain', 'Snapshot'];

export function deletionPolicy(takesLowerCase: boolean): TemplateFunction {
  const apply = (argument: Value): Value => {
    if (unwrap(argument) === null) return 'Delete';
    const word = asText(argument, 'The deletion policy');
    const policy = POLICIES.find((name) => word === name || (takesLowerCase && word === name.toLowerCase()));
    if (policy !== undefined) return policy;
    const suggestion = suggest(word, POLICIES) ?? `Use one of ${POLICIES.join(', ')}.`;
    throw new Fault((quote) => `Unknown deletion policy ${quote(word)}`, suggestion);
  };
  return { description: 'Checks a deletion policy, and gives it its usual spelling.', check: apply, apply };
}
