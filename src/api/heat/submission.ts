// From the body of a create, update, preview or validate request to a goal.

import { type ApplyOptions, ParsedGoal, Refusal } from '../../engine/index.js';
import { completeBundle, type Fetch } from '../../loader/index.js';
import { TEMPLATE_FILE } from '../../runtime/handovers.js';
import type { StackSummary } from '../../store/index.js';
import { type Bundle, isMap, locate, type Problem, stringifyJson, type Value } from '../../template/index.js';
import { badRequest } from '../fault.js';
import { allowedFetch } from '../fetch.js';
import type { Fields } from '../fields.js';
import { ownEnvironment, withGlobal } from '../global-environment.js';
import type { Call } from '../route.js';
import { containerFiles } from './files-container.js';

/** The names under which a request's own parts stand among its files. */
export const OWN_FILES = {
  template: TEMPLATE_FILE,
  environment: '(environment)',
  earlier: '(earlier environment)',
} as const;

function textOf(name: string, value: Value): string {
  if (typeof value !== 'string' && !isMap(value)) throw badRequest(`"${name}" must be text or a map.`);
  return typeof value === 'string' ? value : stringifyJson(value);
}

async function templateText(body: Fields, fetch: Fetch): Promise<string | undefined> {
  const template = body.converted('template', (value) => textOf('template', value));
  if (template !== undefined) return template;
  const url = body.text('template_url');
  if (url === undefined) return undefined;
  return fetch(url).catch((error) => {
    throw badRequest(`Could not retrieve template: ${error.message}`);
  });
}

function filesOf(body: Fields): [string, string][] {
  return Array.from(body.map('files') ?? [], ([name, content]) => [name, textOf(`files.${name}`, content)]);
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

/** The template and files of the request, over those that are `kept` from the stack that it patches. */
export async function bundleIn(call: Call, patched?: StackSummary, kept?: Bundle): Promise<Bundle> {
  const { body, service } = call;
  const maxBytes = service.config.limits.body_bytes;
  const fetch = allowedFetch(service.config.fetch, maxBytes);
  const files = new Map([...(kept?.files ?? []), ...(await containerFiles(call, patched)), ...filesOf(body)]);

  await call.giveWay();
  const text = await templateText(body, fetch);
  await call.giveWay();
  const template = text === undefined ? kept?.template : OWN_FILES.template;
  if (template === undefined) throw badRequest('No template specified');
  if (text !== undefined) files.set(template, text);

  const named = body.texts('environment_files');
  const missing = named.find((name) => !files.has(name));
  if (missing !== undefined) throw badRequest(`The environment file "${missing}" is not among the files.`);
  // Clients that name environment files also send them merged, and Heat ignores that copy.
  const inline = named.length === 0 ? body.value('environment') : undefined;
  if (inline !== undefined) files.set(OWN_FILES.environment, textOf('environment', inline));
  const environments = [...(kept?.environments ?? []), ...(inline === undefined ? named : [OWN_FILES.environment])];

  const problems: Problem[] = [];
  const bundle = await completeBundle({ template, environments, files, links: kept?.links }, fetch, (problem) =>
    problems.push(problem),
  );
  const errors = problems.filter(({ severity }) => severity === 'error');
  if (errors.length > 0)
    throw new Refusal('invalid', errors.map(({ message }) => message).join('\n'), locate(errors, bundle.files));

  // Patches could otherwise pile files up without end.
  if ([...bundle.files.values()].reduce((sum, { length }) => sum + length, 0) > 2 * maxBytes)
    throw new Refusal('limit', `The template and its files pass the limit of ${2 * maxBytes} characters.`);
  return bundle;
}

/** With `patched`, what the body leaves out stays as that stack has it. */
export async function parsedGoalOf(call: Call, patched?: StackSummary): Promise<ParsedGoal> {
  const { body, runtime, service } = call;
  const earlier = patched && (await runtime.supervisor.parsedGoals.load(patched.rootId, patched.goalId));
  const bundle = withGlobal(service.globalEnvironment, await bundleIn(call, patched, earlier && keptBundle(earlier)));
  const goal = { bundle, parameters: body.map('parameters') ?? new Map(), use: body.texts('use') };
  const pinned = await runtime.registry.pin(await call.caller(patched), goal, earlier?.goal.use);
  await call.giveWay();
  const parsedGoal = new ParsedGoal(pinned);
  await call.giveWay();
  const cleared = body.texts('clear_parameters');
  if (earlier)
    parsedGoal.keepParameters(new Map([...earlier.givenParameters].filter(([name]) => !cleared.includes(name))));
  return parsedGoal;
}

export function settingsOf({ body, service }: Call): ApplyOptions {
  const keepsFailure = body.boolean('disable_rollback');
  return {
    tags: body.tags('tags'),
    timeoutMinutes: body.integer('timeout_mins') || undefined,
    rollback: keepsFailure === undefined ? undefined : !keepsFailure,
    maxStacks: service.config.limits.stacks_per_project,
    failLate: true,
  };
}

export function stackNameOf({ body }: Call): string {
  const name = body.text('stack_name');
  if (name === undefined) throw badRequest('No stack name specified');
  if (body.value('converge') !== undefined)
    throw badRequest('converge flag only supported in stack update (or update preview) request.');
  return name;
}
