// What `import 'convect'` gives.
import { ParsedGoal, validate as validateGoal } from '../engine/index.js';
import type { Plugin } from '../plugin/index.js';
import { goalOf, type StackInput } from './input.js';
import { pinned } from './registry.js';
import type { PlanReport } from './reports.js';
import { catalogWith } from './runtime.js';
import { builtinTypes } from './shipped.js';
import { type TypeReference, typeReference } from './type-reference.js';

export { Refusal } from '../engine/index.js';
export { loadPlugins } from '../plugin-host/load.js';
export { type Diagnostic, formatDiagnostic } from '../template/index.js';
export { type Access, localAccess } from './access.js';
export { type FollowOptions, follow } from './follow.js';
export { Handovers } from './handovers.js';
export { loadInput, type Origin, packOrigins, type StackInput } from './input.js';
export type * from './reports.js';
export { Runtime, type RuntimeOptions } from './runtime.js';
export { Stacks, type Started, type Target, type UpOptions } from './stacks.js';
export { type PublishedReport, type PublishOptions, Templates } from './templates.js';

/** Checks a template with no cloud and no state. Parameters need no values. */
export async function validate(
  input: StackInput,
  plugins?: readonly Plugin[],
): Promise<Pick<PlanReport, 'valid' | 'diagnostics'>> {
  const { isValid, diagnostics } = await validateGoal(catalogWith(plugins), new ParsedGoal(pinned(goalOf(input), [])));
  return { valid: isValid, diagnostics };
}

/** The reference of each built-in type, and of those of the plugins. */
export function describeTypes(plugins?: readonly Plugin[]): TypeReference[] {
  const catalog = catalogWith(plugins);
  return Array.from(builtinTypes(catalog), ([name, type]) =>
    typeReference(type, catalog.types.has(name) ? 'builtin' : 'template'),
  );
}
export { builtinTypes } from './shipped.js';
