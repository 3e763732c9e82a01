// Heat's words for the few faults that clients, and OpenStack's interoperability tests, recognise by their text.

import type { OutputView } from '../../app/index.js';
import { InvalidGoal, Refusal } from '../../app/index.js';
import type { Problem } from '../../template/index.js';

function missingParameter({ code, subject }: Pick<Problem, 'code' | 'subject'>): string | undefined {
  return code === 'undeclared-parameter' ? `The Parameter (${subject}) was not provided.` : undefined;
}

function heatSentence(problem: Problem): string | undefined {
  const { code, path } = problem;
  if (code === 'unknown-version') return 'The template version is invalid.';
  const missing = path[2] === 'properties' ? missingParameter(problem) : undefined;
  return missing && `Property error: : ${path.slice(0, 4).join('.')}: : ${missing}`;
}

/** Throws the error again. The refusal of a goal gets Heat's sentence after Convect's own, where there is one. */
export function inHeatsWords(error: unknown): never {
  if (!(error instanceof InvalidGoal)) throw error;
  const known = error.problems.find((problem) => problem.severity === 'error' && heatSentence(problem));
  throw known ? new Refusal(error.code, `${error.message}\n${heatSentence(known)}`, error.diagnostics) : error;
}

export function outputError({ error, cause }: OutputView): string | undefined {
  if (error === undefined || !cause?.failedIn) return error;
  return `Error in ${cause.failedIn.resource} output ${cause.failedIn.output}: ${missingParameter(cause) ?? error}`;
}
