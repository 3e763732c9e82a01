// Takes out of a plan's diagnostics the secrets that whoever raised each problem could not know of.
import { budgetFor, type Catalog, invalid, type ParsedGoal, type Plan, Refusal } from '../../engine/index.js';
import type { Diagnostic } from '../../template/index.js';
import { InvalidGoal } from '../errors.js';
import { writtenSecretsOf } from './written.js';

/** The codes of the problems that quote a value after its secret mark has come off, such as a nested template's URL. */
const QUOTING_CODES = ['nesting'];

export function discreetDiagnostics(
  catalog: Catalog,
  parsedGoal: ParsedGoal,
  diagnostics: readonly Diagnostic[],
): Diagnostic[] {
  return diagnostics.map(({ source, ...diagnostic }) => {
    const secrets = writtenSecretsOf(catalog, parsedGoal);
    const { code = '', message } = diagnostic;
    return {
      ...diagnostic,
      message: QUOTING_CODES.includes(code) ? secrets.texts.redact(message) : message,
      ...(source !== undefined && !secrets.isInLine(source) && { source }),
    };
  });
}

export function discreetRefusal(catalog: Catalog, parsedGoal: ParsedGoal, refusal: Refusal): Refusal {
  if (refusal.diagnostics.length === 0) return refusal;
  const diagnostics = discreetDiagnostics(catalog, parsedGoal, refusal.diagnostics);
  const message = refusal.diagnostics.reduce(
    (text, told, index) => text.replaceAll(told.message, () => diagnostics[index]?.message ?? ''),
    refusal.message,
  );
  return new Refusal(refusal.code, message, diagnostics);
}

/** Awaits work on a goal that may refuse it. */
export function discreetly<T>(catalog: Catalog, parsedGoal: ParsedGoal, work: Promise<T>): Promise<T> {
  return work.catch((error) => {
    throw error instanceof Refusal ? discreetRefusal(catalog, parsedGoal, error) : error;
  });
}

/** A refusal reads the goal's files again, for lines and for secrets. This does that in turns, and both are then kept. */
export async function prepareRefusal(catalog: Catalog, plan: Plan): Promise<void> {
  if (plan.isValid) return;
  const budget = budgetFor(plan.parsedGoal.projectId);
  await budget.run(() => plan.diagnostics);
  await budget.run(() => writtenSecretsOf(catalog, plan.parsedGoal));
}

export const invalidGoal = (catalog: Catalog, plan: Plan): InvalidGoal =>
  new InvalidGoal(discreetRefusal(catalog, plan.parsedGoal, invalid(plan)), plan.problems);
