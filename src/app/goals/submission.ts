// A submission is a goal in the form that Heat's requests bring: its parts stand side by side, and some are fetched.
import { budgetFor, type Goal, type ParsedGoal, Refusal } from '../../engine/index.js';
import { completeBundle } from '../../loader/index.js';
import { refuseErrors } from '../../loader/input.js';
import type { StackSummary } from '../../store/index.js';
import { type Bundle, type Problem, stringifyJson } from '../../template/index.js';
import type { ServiceRules } from '../access.js';
import type { Context } from '../command.js';
import { RequestRefusal } from '../errors.js';
import { EXACT_MAP } from '../inputs.js';
import { exactly, type Static, TEXTS, text, typed } from '../schema.js';
import { buildGoalInTurns } from './build-goal.js';
import { containerFiles } from './files-container.js';
import { ownEnvironment } from './global-environment.js';
import { presentGoal, sourcesOf } from './sources.js';

export const SUBMISSION = exactly(
  {
    template: text(),
    templateUrl: text(),
    files: typed<ReadonlyMap<string, string>>({ type: 'object' }),
    filesContainer: text('A Swift container whose objects are added to the files.'),
    environment: text(),
    environmentFiles: TEXTS,
    parameters: EXACT_MAP,
    use: TEXTS,
    clearParameters: TEXTS,
  },
  'files',
  'environmentFiles',
  'parameters',
  'use',
  'clearParameters',
);
export type Submission = Static<typeof SUBMISSION>;

/** The names under which a submission's own parts stand among its files. */
export const OWN_FILES = {
  template: '(template)',
  environment: '(environment)',
  earlier: '(earlier environment)',
} as const;

/** Only a service takes submissions. */
const rulesOf = ({ access }: Context): ServiceRules => access.rules as ServiceRules;

async function templateText(
  { fetch }: ServiceRules,
  { template, templateUrl }: Submission,
): Promise<string | undefined> {
  if (template !== undefined || templateUrl === undefined) return template;
  return fetch(templateUrl).catch((error) => {
    throw new RequestRefusal('malformed', `Could not retrieve template: ${error.message}`);
  });
}

/** What a PATCH starts from: the stack's files, and its environments merged into one that gives no parameters. */
function keptBundle(parsedGoal: ParsedGoal): Bundle {
  const { bundle } = parsedGoal.goal;
  const environment = ownEnvironment(parsedGoal);
  for (const section of ['parameters', 'parameter_merge_strategies']) environment.delete(section);
  const files = new Map(bundle.files).set(OWN_FILES.earlier, stringifyJson(environment));
  files.delete(OWN_FILES.environment);
  return { ...bundle, environments: [OWN_FILES.earlier], files };
}

/** The submission's template and files, laid over `kept`. Swift is read as whoever acts on `stack`. */
export async function submittedGoal(
  context: Context,
  submission: Submission,
  kept?: Bundle,
  stack?: StackSummary,
): Promise<Goal> {
  const rules = rulesOf(context);
  const { filesContainer, environmentFiles: named, parameters, use } = submission;
  const fromSwift = filesContainer
    ? await containerFiles((await context.access.caller(stack)).cloud, filesContainer, submission.files, rules.maxBytes)
    : [];
  const files = new Map([...(kept?.files ?? []), ...fromSwift, ...submission.files]);
  const text = await templateText(rules, submission);
  await rules.giveWay();
  const template = text === undefined ? kept?.template : OWN_FILES.template;
  if (template === undefined) throw new RequestRefusal('malformed', 'No template specified');
  if (text !== undefined) files.set(template, text);

  const missing = named.find((name) => !files.has(name));
  if (missing !== undefined)
    throw new RequestRefusal('malformed', `The environment file "${missing}" is not among the files.`);
  const inline = submission.environment;
  if (inline !== undefined) files.set(OWN_FILES.environment, inline);
  const environments = [...(kept?.environments ?? []), ...(inline === undefined ? named : [OWN_FILES.environment])];

  const problems: Problem[] = [];
  const bundle = await completeBundle(
    { template, environments, files, links: kept?.links },
    rules.fetch,
    (problem) => problems.push(problem),
    budgetFor(context.access.projectId),
  );
  refuseErrors(problems, bundle.files);
  // Patches could otherwise pile files up without end.
  const maxCharacters = 2 * rules.maxBytes;
  if ([...bundle.files.values()].reduce((sum, { length }) => sum + length, 0) > maxCharacters)
    throw new Refusal('limit', `The template and its files pass the limit of ${maxCharacters} characters.`);
  return { bundle, parameters, use };
}

/** In a patch, what the submission leaves out stays as the stack has it. */
export async function goalOfSubmission(
  context: Context,
  submission: Submission,
  stack?: StackSummary,
  isPatch = false,
): Promise<ParsedGoal> {
  const earlier = stack && isPatch ? await presentGoal(context, stack) : undefined;
  const given = await submittedGoal(context, submission, earlier && keptBundle(earlier), stack);
  const sources = await sourcesOf(context, stack, submission.clearParameters);
  const inheritance = earlier && {
    parameters: new Map([...earlier.givenParameters].filter(([name]) => !submission.clearParameters.includes(name))),
  };
  await rulesOf(context).giveWay();
  const { parsedGoal } = await buildGoalInTurns(context.access.projectId, given, sources, inheritance);
  await rulesOf(context).giveWay();
  return parsedGoal;
}
