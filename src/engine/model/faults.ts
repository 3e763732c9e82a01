import { diagnosticLine, locate, type Problem, type Report } from '../../template/index.js';
import type { Layout } from './layout.js';
import { budgetFor } from './time-slicer.js';

const MAX_SHOWN = 5;

/** At apply time a fault that the plan could not see fails its resource, with the file and line in the reason. */
export async function faultsAsErrors<T>(
  { parsedGoal }: Pick<Layout, 'parsedGoal'>,
  work: (report: Report) => Promise<T>,
): Promise<T> {
  const errors: Problem[] = [];
  const result = await work((problem) => {
    if (problem.severity === 'error') errors.push(problem);
  });
  if (errors.length === 0) return result;
  // The fault may be that the run's own budget is spent.
  const budget = budgetFor(parsedGoal.projectId);
  const shown = await budget.run(() => locate(errors.slice(0, MAX_SHOWN), parsedGoal.goal.bundle.files));
  throw new Error(shown.map(diagnosticLine).join('\n'));
}
