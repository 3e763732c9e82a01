import type { Place, Report } from '../diagnostics/diagnostic.js';
import { problemOf } from '../diagnostics/fault.js';
import { resourceName } from '../functions/lookups.js';
import type { Call, Expression, Scope } from '../model.js';
import { hasSecret, UNKNOWN, unwrap, type Value } from '../values/value.js';
import { evaluate, isEnabled } from './evaluate.js';

export interface Reference {
  readonly resource: string;
  readonly attribute?: string;
  readonly place: Place;
}

/** A scope that knows only what is known before any resource exists. */
function withoutResources(scope: Scope): Scope {
  const unknown = (): Value => UNKNOWN;
  return {
    template: scope.template,
    parameters: scope.parameters,
    conditions: scope.conditions,
    file: (name) => scope.file(name),
    facade: (member) => scope.facade(member),
    reference: unknown,
    attribute: unknown,
    allAttributes: unknown,
    availabilityZones: unknown,
  };
}

function referenceOf(call: Call, scope: Scope, report: Report): Reference | undefined {
  const { argument: written, place } = call;
  // Faults in the argument are for evaluation to report.
  const argument = written.kind === 'literal' ? written.value : evaluate(written, withoutResources(scope), () => {});
  const list = unwrap(argument);
  const [name, second = null]: Value[] = call.function.reads === 'attribute' && Array.isArray(list) ? list : [argument];
  if (name === UNKNOWN) return undefined;
  try {
    const resource = resourceName(name, scope);
    const attribute = unwrap(second);
    return typeof attribute === 'string' ? { resource, attribute, place } : { resource, place };
  } catch (error) {
    const problem = problemOf(error, place, `${call.name}: `, hasSecret(argument));
    report(
      call.name === 'get_resource' && typeof unwrap(name ?? null) === 'string'
        ? { ...problem, code: MISSING_TARGET }
        : problem,
    );
    return undefined;
  }
}

/** The code of a `get_resource` that names no resource of its template. */
export const MISSING_TARGET = 'missing-target';

/** The resources that an expression reads, in the branches that are taken. */
export function referencesOf(expression: Expression, scope: Scope, report: Report): Reference[] {
  const references: Reference[] = [];
  const visit = (part: Expression): void => {
    if (part.kind === 'list') for (const item of part.items) visit(item);
    else if (part.kind === 'map') for (const [, member] of part.members) visit(member);
    else if (part.kind === 'if') {
      const holds = isEnabled(part.test, scope, report);
      if (holds !== UNKNOWN) visit(holds ? part.whenTrue : part.whenFalse);
    } else if (part.kind === 'call') {
      visit(part.argument);
      const reference = part.function.reads && referenceOf(part, scope, report);
      if (reference) references.push(reference);
    }
  };
  visit(expression);
  return references;
}

/** Whether `referencesOf` gives the same for it, whatever the parameters. */
export function hasFixedReferences(part: Expression): boolean {
  if (part.kind === 'list') return part.items.every(hasFixedReferences);
  if (part.kind === 'map') return part.members.every(([, member]) => hasFixedReferences(member));
  if (part.kind !== 'call') return part.kind !== 'if';
  return part.function.reads ? part.argument.kind === 'literal' : hasFixedReferences(part.argument);
}
