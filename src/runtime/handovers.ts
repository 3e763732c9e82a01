// The commands that bring resources under a stack, or take them out, without changing the cloud.
import {
  type AbandonDocument,
  type Adoption,
  type ApplyOptions,
  abandonDocument,
  adoptStack,
  type Caller,
  changedMeanwhile,
  checkMayAbandon,
  evaluatorFor,
  forgetStack,
  type Goal,
  idleStack,
  type LeftOut,
  moveResource,
  ParsedGoal,
  Refusal,
  readAbandonDocument,
  type Selection,
  survey,
  type Tree,
} from '../engine/index.js';
import type { StackSummary } from '../store/index.js';
import {
  type Bundle,
  dumpYaml,
  fromPlain,
  isMap,
  type Json,
  MASK,
  stringifyJson,
  type ValueMap,
} from '../template/index.js';
import { type Access, homeOf, requireStack } from './access.js';
import { checkHome } from './clouds.js';
import { bundleOf, type StackInput } from './input.js';
import type { Runtime } from './runtime.js';

/** What a service lays under every goal, and takes out of what it shows. */
export interface Surroundings {
  complete(bundle: Bundle): Bundle;
  environmentOf(parsedGoal: ParsedGoal): ValueMap;
}

export interface AdoptOptions {
  /** The stack's own template and environments, in place of those in the document. */
  readonly input?: StackInput;
  /** They win over those in the document. */
  readonly parameters?: Readonly<Record<string, Json>>;
}

export interface Abandonment {
  readonly id: string;
  /** Names the state of the stack that the document describes. */
  readonly revision: string;
  /** Heat's abandon document, as JSON text. It holds the stack's secrets. */
  readonly document: string;
}

export interface ImportReport {
  /** YAML. */
  readonly template: string;
  /** For `adopt`. */
  readonly document: string;
  readonly resources: readonly { name: string; type: string; physical_id: string }[];
  readonly left_out: readonly LeftOut[];
  readonly notices: readonly string[];
}

const ALONE: Surroundings = {
  complete: (bundle) => bundle,
  environmentOf: ({ root }) => new Map(root?.environment.document),
};

/** As the API names a request's own parts. */
export const TEMPLATE_FILE = '(template)';
const ENVIRONMENT_FILE = '(adopted environment)';

/** The document's goal. Its parameters are left to `adoptGoal`, since a newer template may lack some. */
export function bundleOfDocument({
  template,
  templateName = TEMPLATE_FILE,
  environment,
  files,
  links,
}: AbandonDocument): Bundle {
  const rest = new Map([...environment].filter(([section]) => section !== 'parameters'));
  const all = new Map(files).set(templateName, stringifyJson(template)).set(ENVIRONMENT_FILE, stringifyJson(rest));
  return { template: templateName, environments: [ENVIRONMENT_FILE], files: all, links };
}

/** A masked value that was adopted would be taken for the real one. */
function checkUnmasked(parsedGoal: ParsedGoal): void {
  const given = parsedGoal.givenParameters;
  const defaults = [...(parsedGoal.root?.environment.parameterDefaults ?? [])];
  const masked = [...given, ...defaults].flatMap(([name, value]) => (value === MASK ? name : []));
  if (masked.length === 0) return;
  throw new Refusal(
    'invalid',
    `The values of these hidden parameters are masked, so they must be given: ${[...new Set(masked)].join(', ')}.`,
  );
}

export class Handovers {
  constructor(
    private readonly runtime: Runtime,
    private readonly access: Access,
    private readonly surroundings = ALONE,
  ) {}

  private async described(summary: StackSummary, caller: Caller): Promise<Abandonment & { forget(): Promise<void> }> {
    const { supervisor } = this.runtime;
    const seen = await idleStack(supervisor, summary);
    checkMayAbandon(seen);
    const evaluator = await evaluatorFor(supervisor, caller, seen.stack);
    const document = stringifyJson(
      await abandonDocument(evaluator, evaluator.options.tree as Tree, this.surroundings.environmentOf),
    );
    const forget = (): Promise<void> => forgetStack(supervisor, seen, document, caller.userName);
    return { id: summary.id, revision: seen.revision, document, forget };
  }

  /** What `abandon` would give, so that it can be saved first. */
  async prepareAbandon(name: string): Promise<Abandonment> {
    const stack = await requireStack(this.runtime, this.access, name);
    const { forget: _, ...abandonment } = await this.described(stack, await this.access.caller(stack));
    return abandonment;
  }

  /** Forgets the stack and leaves its resources. With `revision`, only if the stack is still as it was then. */
  async abandon(name: string, revision?: string): Promise<Abandonment> {
    return this.abandonStack(await requireStack(this.runtime, this.access, name), revision);
  }

  async abandonStack(stack: StackSummary, revision?: string): Promise<Abandonment> {
    const { forget, ...abandonment } = await this.described(stack, await this.access.caller(stack));
    if (revision !== undefined && revision !== abandonment.revision) throw changedMeanwhile(stack.name);
    await forget();
    return abandonment;
  }

  /** `text` is an abandon document, as JSON or YAML text. */
  async adopt(name: string, text: string, { input, parameters = {} }: AdoptOptions = {}): Promise<Adoption> {
    const document = readAbandonDocument(text);
    const goal = {
      bundle: input ? bundleOf(input) : bundleOfDocument(document),
      parameters: fromPlain(parameters) as ValueMap,
      use: input?.use,
    };
    return this.adoptGoal(name, document, goal);
  }

  async adoptGoal(name: string, document: AbandonDocument, goal: Goal, settings: ApplyOptions = {}): Promise<Adoption> {
    const { runtime, access } = this;
    const caller = await access.caller();
    const parsedGoal = new ParsedGoal(
      await runtime.registry.pin(caller, { ...goal, bundle: this.surroundings.complete(goal.bundle) }),
    );
    const earlier = document.environment.get('parameters');
    if (isMap(earlier)) parsedGoal.keepParameters(earlier);
    checkUnmasked(parsedGoal);
    return adoptStack(
      runtime.supervisor,
      caller,
      { name, parsedGoal, document },
      { ...settings, maxStacks: access.maxStacks },
    );
  }

  /** Writes a template, and a document to adopt, for resources that no stack manages. It changes nothing. */
  async findUnmanaged(selection: Selection = {}): Promise<ImportReport> {
    const { template, things, leftOut } = await survey(this.runtime.supervisor, await this.access.caller(), selection);
    const resources = Array.from(things, ([name, { type, physicalId }]) => ({ name, type, physical_id: physicalId }));
    const entries = resources.map(({ name, type, physical_id }) => [name, { type, resource_id: physical_id }]);
    return {
      template: dumpYaml(fromPlain(template)),
      document: JSON.stringify({ template, resources: Object.fromEntries(entries) }),
      resources,
      left_out: leftOut,
      notices: [...things].flatMap(([name, { notices = [] }]) => notices.map((text) => `${name}: ${text}`)),
    };
  }

  /** Gives the resource at the path `from` the path `to`, in its own stack or in `toName`. */
  async move(name: string, from: string, to: string, toName = name): Promise<{ notices: string[] }> {
    const { runtime, access } = this;
    const [source, target] = [await requireStack(runtime, access, name), await requireStack(runtime, access, toName)];
    await access.caller(source);
    checkHome(target.name, await homeOf(runtime, target), await homeOf(runtime, source));
    const [leaving, arriving] = [
      await idleStack(runtime.supervisor, source),
      await idleStack(runtime.supervisor, target),
    ];
    return { notices: await moveResource(runtime.supervisor, { ...leaving, path: from }, { ...arriving, path: to }) };
  }
}
