// What `import 'convect'` gives.
import { verdictOn } from '../app/commands/types.js';
import { buildGoal } from '../app/goals/build-goal.js';
import { type Access, Client, runnerFor, type Verdict } from '../app/index.js';
import { goalOf, type StackInput } from '../loader/input.js';
import type { Plugin } from '../plugin/index.js';
import { catalogWith } from '../registry/catalog.js';
import { builtinTypes } from '../registry/shipped.js';
import { type TypeReference, typeReference } from '../registry/type-reference.js';
import type { Runtime } from './runtime.js';

export {
  type Access,
  type FollowOptions,
  follow,
  localAccess,
  type PublishedReport,
  type PublishOptions,
  Refusal,
  type Started,
  type Target,
  type UpOptions,
} from '../app/index.js';
export type * from '../app/reports/reports.js';
export { loadInput } from '../authoring/load-input.js';
export { type Origin, packOrigins, type StackInput } from '../loader/input.js';
export { loadPlugins } from '../plugin-host/load.js';
export { builtinTypes } from '../registry/shipped.js';
export { type Diagnostic, formatDiagnostic } from '../template/index.js';
export { Runtime, type RuntimeOptions } from './runtime.js';

/** A method for each command, run in this process. A program gets secret outputs in plain. */
export class Stacks extends Client {
  constructor(runtime: Runtime, access: Access) {
    super(runnerFor(runtime, access), true);
  }
}

/** Checks a template with no cloud and no state. Parameters need no values. */
export async function validate(input: StackInput, plugins?: readonly Plugin[]): Promise<Verdict> {
  return verdictOn(catalogWith(plugins), buildGoal(goalOf(input), { published: [] }).parsedGoal);
}

/** The reference of each built-in type, and of those of the plugins. */
export function describeTypes(plugins?: readonly Plugin[]): TypeReference[] {
  const catalog = catalogWith(plugins);
  return Array.from(builtinTypes(catalog), ([name, type]) =>
    typeReference(type, catalog.types.has(name) ? 'builtin' : 'template'),
  );
}
