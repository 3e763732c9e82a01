// The commands that bring resources under a stack, or take them out, without changing the cloud.
import { checkHome } from '../../clouds/clouds.js';
import {
  type AbandonDocument,
  type Adoption,
  type ApplyOptions,
  abandonDocument,
  adoptStack,
  changedMeanwhile,
  checkMayAbandon,
  type Forgotten,
  forgetResource,
  forgetStack,
  type Goal,
  type Imported,
  idleStack,
  importResource,
  type LeftOut,
  moveResource,
  type ParsedGoal,
  Refusal,
  type Relations,
  readAbandonDocument,
  survey,
} from '../../engine/index.js';
import { bundleOf } from '../../loader/input.js';
import type { StackSummary } from '../../store/index.js';
import { type Bundle, dumpYaml, fromPlain, isMap, MASK, stringifyJson, type ValueMap } from '../../template/index.js';
import { homeOf } from '../access.js';
import { type Context, change, query } from '../command.js';
import { buildGoalInTurns } from '../goals/build-goal.js';
import { ownEnvironment } from '../goals/global-environment.js';
import { sourcesOf } from '../goals/sources.js';
import { OWN_FILES } from '../goals/submission.js';
import { ANY_STACK, OF_ROOT_STACK, RESOURCE, ROOT_STACK, STACK_INPUT } from '../inputs.js';
import { openForReading, requireStack } from '../lookup.js';
import { againIfOvertaken } from '../overtaken.js';
import { ANY_MAP, exactly, flag, listOf, mapOf, refined, TEXTS, text } from '../schema.js';
import { discreetly } from '../secrets/diagnostics.js';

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
  /** By resource. */
  readonly relations: Readonly<Record<string, Relations>>;
  /** By parameter, the id that it stands for. */
  readonly outsiders: Readonly<Record<string, string>>;
  readonly left_out: readonly LeftOut[];
  readonly notices: readonly string[];
}

const DRY_RUN = flag('Say what would happen, and change nothing.');
const WANTED = exactly({ address: text(), type: text(), ids: TEXTS, projectId: text() }, 'address', 'type', 'ids');
const MANAGED_ELSEWHERE = mapOf(text('What manages the thing with this id.'));

const ENVIRONMENT_FILE = '(adopted environment)';

/** The document's goal. Its parameters are left to `adoptGoal`, since a newer template may lack some. */
export function bundleOfDocument({
  template,
  templateName = OWN_FILES.template,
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

export async function adoptGoal(
  context: Context,
  name: string,
  document: AbandonDocument,
  goal: Goal,
  settings: ApplyOptions = {},
): Promise<Adoption> {
  const { supervisor, catalog, access } = context;
  const caller = await access.caller();
  const earlier = document.environment.get('parameters');
  const { parsedGoal } = await buildGoalInTurns(access.projectId, goal, await sourcesOf(context), {
    parameters: isMap(earlier) ? earlier : undefined,
  });
  checkUnmasked(parsedGoal);
  const options = { ...settings, maxStacks: access.rules?.maxStacks };
  return discreetly(catalog, parsedGoal, adoptStack(supervisor, caller, { name, parsedGoal, document }, options));
}

/** The abandon document of an idle stack, and the way to forget the stack in just that state. */
async function describe(context: Context, stack: StackSummary): Promise<[Abandonment, forget: () => Promise<void>]> {
  const { supervisor, access } = context;
  const { userName } = await access.caller(stack);
  const seen = await idleStack(supervisor, stack);
  checkMayAbandon(seen);
  const { evaluator, tree } = await openForReading(context, seen.stack);
  const document = stringifyJson(await abandonDocument(evaluator, tree, ownEnvironment));
  return [{ id: stack.id, revision: seen.revision, document }, () => forgetStack(supervisor, seen, document, userName)];
}

export const transferCommands = {
  prepareAbandon: query({
    summary: 'Gives what "abandon" would, so that it can be saved first',
    // The document holds every secret of the stack.
    role: 'member',
    input: OF_ROOT_STACK,
    run: async (context, { stack }): Promise<Abandonment> =>
      (await describe(context, await requireStack(context, stack)))[0],
  }),

  abandon: change({
    summary: 'Forgets a stack, leaves its resources, and gives the document that adopts them',
    input: exactly(
      { stack: ANY_STACK, revision: text('As "prepareAbandon" gave it. The stack must still be as it was then.') },
      'stack',
    ),
    async run(context, { stack: address, revision }): Promise<Abandonment> {
      const stack = await requireStack(context, address);
      const [abandonment, forget] = await describe(context, stack);
      if (revision !== undefined && revision !== abandonment.revision) throw changedMeanwhile(stack.name);
      await forget();
      return abandonment;
    },
  }),

  adopt: change({
    summary: 'Makes a stack of the resources in an abandon document',
    input: exactly(
      {
        name: text("The new stack's name."),
        document: text('The abandon document, as JSON or YAML.'),
        input: refined(STACK_INPUT, {
          description: "The stack's own template and environments, in place of the document's.",
        }),
        parameters: refined(ANY_MAP, { description: "They win over the document's." }),
      },
      'name',
      'document',
    ),
    async run(context, { name, document: written, input, parameters = {} }): Promise<Adoption> {
      const document = readAbandonDocument(written);
      const bundle = input ? bundleOf(input) : bundleOfDocument(document);
      return adoptGoal(context, name, document, {
        bundle,
        parameters: fromPlain(parameters) as ValueMap,
        use: input?.use,
      });
    },
  }),

  findUnmanaged: query({
    summary: 'Writes a template, and a document to adopt, for resources that no stack manages',
    // It reads the cloud's own documents, in which nothing marks the secrets.
    role: 'member',
    input: exactly({
      ids: TEXTS,
      tags: TEXTS,
      exactly: listOf(WANTED),
      claims: TEXTS,
      names: mapOf(text()),
      managedElsewhere: MANAGED_ELSEWHERE,
    }),
    async run({ supervisor, access }, selection): Promise<ImportReport> {
      const { template, things, leftOut, relations, outsiders } = await survey(
        supervisor,
        await access.caller(),
        selection,
      );
      const resources = Array.from(things, ([name, { type, physicalId }]) => ({ name, type, physical_id: physicalId }));
      const entries = resources.map(({ name, type, physical_id }) => [name, { type, resource_id: physical_id }]);
      return {
        template: dumpYaml(fromPlain(template)),
        document: JSON.stringify({ template, resources: Object.fromEntries(entries) }),
        resources,
        relations,
        outsiders,
        left_out: leftOut,
        notices: [...things].flatMap(([name, { notices = [] }]) => notices.map((notice) => `${name}: ${notice}`)),
      };
    },
  }),

  importOne: change({
    summary: 'Brings one object of the cloud into a stack, without touching the cloud',
    input: exactly(
      {
        stack: ROOT_STACK,
        id: text("The object's id."),
        path: RESOURCE,
        managedElsewhere: MANAGED_ELSEWHERE,
        dryRun: DRY_RUN,
      },
      'stack',
      'id',
      'path',
    ),
    async run(context, { stack: name, ...request }): Promise<Imported> {
      const { supervisor, access } = context;
      const stack = await requireStack(context, name);
      const caller = await access.caller(stack);
      return againIfOvertaken(async () =>
        importResource(supervisor, caller, await idleStack(supervisor, stack), request),
      );
    },
  }),

  forget: change({
    summary: 'Stops managing one resource, and leaves it in the cloud',
    input: exactly({ stack: ROOT_STACK, resource: RESOURCE, dryRun: DRY_RUN }, 'stack', 'resource'),
    async run(context, { stack: name, resource, dryRun }): Promise<Forgotten[]> {
      const { supervisor, access } = context;
      const stack = await requireStack(context, name);
      const caller = await access.caller(stack);
      return againIfOvertaken(async () =>
        forgetResource(supervisor, caller, await idleStack(supervisor, stack), resource, { dryRun }),
      );
    },
  }),

  move: change({
    summary: "Changes a resource's path or its stack, without touching the cloud",
    input: exactly(
      { stack: ROOT_STACK, resource: RESOURCE, to: text('Its new path.'), toStack: text('Its new stack.') },
      'stack',
      'resource',
      'to',
    ),
    async run(context, { stack, resource, to, toStack = stack }): Promise<{ notices: string[] }> {
      const { supervisor, access } = context;
      const [source, target] = [await requireStack(context, stack), await requireStack(context, toStack)];
      await access.caller(source);
      checkHome(target.name, await homeOf(context, target), await homeOf(context, source));
      return againIfOvertaken(async () => {
        const [leaving, arriving] = [await idleStack(supervisor, source), await idleStack(supervisor, target)];
        return { notices: await moveResource(supervisor, { ...leaving, path: resource }, { ...arriving, path: to }) };
      });
    },
  }),
};
