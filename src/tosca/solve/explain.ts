// Why a choice was made, or why none can be.
import type { Problem } from '../../template/index.js';
import { ALWAYS, type Decision, type Model, type Option, type Rule } from './model.js';
import type { Solution } from './search.js';

export function chosenIn<T>(solution: Solution, decision: Decision<T>): Option<T> | undefined {
  return decision.options.find(({ literal }) => solution.has(literal));
}

/** `merit` is what makes the first option that fits the best, such as "the smallest". */
export function reasonFor(model: Model, solution: Solution, decision: Decision, merit: string): string {
  const chosen = chosenIn(solution, decision) as Option<unknown>;
  const rules = decision.rules.filter(({ narrows }) => narrows && solution.has(narrows.when));
  const fitting = decision.options.filter((_, index) => rules.every(({ narrows }) => narrows?.misses[index] === 0));
  const asked = rules.length > 0 ? ` It meets: ${rules.map(({ text }) => text).join('; ')}.` : '';
  if (model.earlier.get(decision.id) === chosen.key) return `${chosen.text}, kept from the last update.${asked}`;
  if (fitting.length === 1) return `${chosen.text}, the only one that fits.${asked}`;
  if (fitting[0] === chosen) return `${chosen.text}, ${merit} of ${fitting.length} that fit.${asked}`;
  return `${chosen.text}: ${fitting[0]?.text} fits alone, but this is better with the other choices.${asked}`;
}

/** The option that misses the conflict's rules, and the decision's others, by least. */
function nearest(decision: Decision, conflict: readonly Rule[]): Option<unknown> | undefined {
  const firm = decision.rules.filter(({ narrows }) => narrows?.when === ALWAYS);
  const distance = (rules: readonly Rule[], index: number): number =>
    rules.reduce(
      (total, { narrows }) => total + (narrows?.decision === decision ? (narrows.misses[index] ?? 0) : 0),
      0,
    );
  const ranked = decision.options.map((option, index) => ({
    option,
    own: distance(conflict, index),
    all: distance(firm, index),
  }));
  return ranked.sort((a, b) => a.all + a.own - b.all - b.own)[0]?.option;
}

export function conflictProblems(conflict: readonly Rule[]): Problem[] {
  return conflict.map(({ text, doc, narrows }) => {
    const others = conflict.length - 1;
    const offer = narrows && nearest(narrows.decision, conflict);
    const company = others === 0 ? '' : `, together with ${others} other constraint${others === 1 ? '' : 's'}`;
    return {
      ...doc.place,
      severity: 'error',
      code: 'no-solution',
      message: `No solution${company}: ${narrows ? `${narrows.decision.id}: ` : ''}${text}`,
      suggestion: offer && `The nearest offer is ${offer.text}.`,
    };
  });
}
