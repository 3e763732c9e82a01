// What lists and summaries show of a stack's goal, worked out once so that they need not read the template.
import type { StackSummary } from '../../store/index.js';
import { isUnknown, parameterText, pythonText } from '../../template/index.js';
import type { Layout } from './layout.js';

export function shownGoal({ template, parameters }: Layout): Pick<StackSummary, 'description' | 'parameters'> {
  const texts = Array.from(parameters, ([name, value]) => {
    const definition = template.parameters.get(name);
    return [name, isUnknown(value) ? 'None' : definition ? parameterText(definition, value) : pythonText(value)];
  });
  return {
    description: template.description ?? 'No description',
    parameters: Object.fromEntries(texts),
  };
}
