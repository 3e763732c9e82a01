import { wrongKind } from '../diagnostics/fault.js';
import type { TemplateFunction } from '../model.js';
import { isMap, Secret, UNKNOWN, unwrap } from '../values/value.js';
import { offloaded } from '../work/offload.js';
import { evaluateYaql, parseExpression } from '../yaql/index.js';
import { asMap, asText, mapOf, secretIf } from './arguments.js';

const hasKeys = mapOf(['expression'], ['data']);

export const yaql: TemplateFunction = {
  description: 'Evaluates a yaql expression on some data.',
  check(argument) {
    hasKeys(argument);
    const expression = unwrap(asMap(argument).get('expression') ?? null);
    if (typeof expression === 'string') parseExpression(expression);
    else if (expression !== UNKNOWN && !isMap(expression)) throw wrongKind('the expression', 'a string', expression);
  },
  apply(argument) {
    const members = asMap(argument);
    const expression = members.get('expression');
    if (expression === UNKNOWN) return UNKNOWN;
    const text = asText(expression, 'the expression');
    const data = members.has('data') ? (members.get('data') ?? null) : new Map();
    const result = offloaded('yaql', [text, data], () => evaluateYaql(text, data));
    return secretIf(expression instanceof Secret, result);
  },
};
