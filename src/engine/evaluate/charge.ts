import {
  currentStep,
  footprint,
  isOverLimit,
  type Place,
  type Report,
  type Scope,
  type Value,
} from '../../template/index.js';

/**
 * Counts what a resource or an output holds against its stack's budget. `part` tells it from the others in its template.
 * Past the budget this reports the limit, and gives false.
 */
export function charge(scope: Scope, part: readonly string[], value: Value, place: Place, report: Report): boolean {
  try {
    currentStep()?.budget.keep(() => JSON.stringify([scope.path, part]), footprint(value));
    return true;
  } catch (error) {
    if (!isOverLimit(error)) throw error;
    report({ severity: 'error', ...place, message: `With this value, ${error.message}.`, code: 'limit' });
    return false;
  }
}
