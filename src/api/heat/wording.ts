// Heat's words for the few faults that clients, and OpenStack's interoperability tests, recognise by their text.
import { invalid, type Output, type Plan, Refusal } from '../../engine/index.js';
import type { Problem } from '../../template/index.js';

function missingParameter(message: string): string | undefined {
  const name = /get_param: unknown parameter "(.*)"$/.exec(message)?.[1];
  return name && `The Parameter (${name}) was not provided.`;
}

function heatSentence({ message, path }: Problem): string | undefined {
  if (message.startsWith('Unknown version ')) return 'The template version is invalid.';
  const missing = path[2] === 'properties' ? missingParameter(message) : undefined;
  return missing && `Property error: : ${path.slice(0, 4).join('.')}: : ${missing}`;
}

/** The refusal of a plan, with Heat's sentence after Convect's own where there is one. */
export function refusalOf(plan: Plan): Refusal {
  const { code, message, diagnostics } = invalid(plan);
  const known = plan.problems.find((problem) => problem.severity === 'error' && heatSentence(problem));
  return new Refusal(code, known ? `${message}\n${heatSentence(known)}` : message, diagnostics);
}

export function outputError({ error, failedIn }: Output): string | undefined {
  if (error === undefined || !failedIn) return error;
  return `Error in ${failedIn.resource} output ${failedIn.output}: ${missingParameter(error) ?? error}`;
}
