// What a stack was made from, and what it gives.
import {
  exportResources,
  isOperatorsFile,
  isPinnedFile,
  type Layout,
  nodeOf,
  type Output,
  readLayout,
  readOutputs,
  templateOf,
} from '../../engine/index.js';
import { isMap, MASK, mask, Secret, type Value, type ValueMap } from '../../template/index.js';
import { Fault } from '../fault.js';
import { ownEnvironment } from '../global-environment.js';
import type { Call, Route } from '../route.js';
import { listOf, mapOf, type Schema, text, wrapped } from '../schema.js';
import { outputDocument, STACK } from './format.js';
import * as shapes from './shapes.js';
import { OWN_FILES } from './submission.js';

async function layoutOf(call: Call): Promise<Layout> {
  const stack = await call.stack();
  const evaluator = await call.evaluator(stack);
  return readLayout(evaluator, nodeOf(evaluator, stack));
}

export const templateDocument = (layout: Layout): Value => mask(templateOf(layout));

export function environmentDocument({ parsedGoal, parameters, goal }: Layout): ValueMap {
  const document = ownEnvironment(parsedGoal);
  const hidden = parsedGoal.hiddenParameterNames;
  const masked = (given: Value | undefined): ValueMap =>
    new Map(
      Array.from(isMap(given) ? given : [], ([name, value]) => [
        name,
        hidden.has(name) || parameters.get(name) instanceof Secret ? MASK : mask(value),
      ]),
    );
  document.set('parameters', masked(goal ? goal.parameters : parsedGoal.givenParameters));
  document.set('event_sinks', mask(document.get('event_sinks') ?? []));
  return document.set('parameter_defaults', masked(document.get('parameter_defaults')));
}

/** Environment files can hold hidden parameters, so they show only through `environmentDocument`. */
export function filesDocument({ parsedGoal: { goal, hiddenParameterNames } }: Layout): Map<string, string> {
  const { files, environments } = goal.bundle;
  const own: readonly string[] = Object.values(OWN_FILES);
  const holdsSecret = (name: string, text: string): boolean =>
    environments.includes(name) && [...hiddenParameterNames].some((hidden) => text.includes(hidden));
  return new Map(
    [...files].filter(
      ([name, text]) =>
        !own.includes(name) && !isPinnedFile(name) && !isOperatorsFile(name) && !holdsSecret(name, text),
    ),
  );
}

async function outputsOf(call: Call, wanted: (key: string) => boolean): Promise<Output[]> {
  const stack = await call.stack();
  const evaluator = await call.evaluator(stack);
  return readOutputs(evaluator, nodeOf(evaluator, stack), wanted);
}

async function showOutput(call: Call): Promise<object> {
  const wanted = call.parameter('key');
  const output = (await outputsOf(call, (key) => key === wanted)).find(({ key }) => key === wanted);
  if (!output) throw new Fault(404, 'NotFound', `Specified output key ${wanted} not found.`);
  return { output: outputDocument(output) };
}

async function exportStack(call: Call): Promise<object> {
  const stack = await call.stack();
  const evaluator = await call.evaluator(stack);
  const node = nodeOf(evaluator, stack);
  const layout = await readLayout(evaluator, node);
  const { id, name, action, status, projectId } = stack;
  const contents = {
    template: templateDocument(layout),
    environment: environmentDocument(layout),
    files: filesDocument(layout),
  };
  const resources = evaluator.options.tree && exportResources(evaluator.options.tree, node);
  return {
    id,
    name,
    action,
    status,
    ...contents,
    resources,
    project_id: projectId,
    stack_user_project_id: projectId,
    tags: stack.tags,
  };
}

const reading = (part: string, summary: string, reply: Schema, handle: Route['handle']): Route => ({
  method: 'GET',
  path: `${STACK}/${part}`,
  summary,
  role: 'reader',
  replies: { 200: reply },
  handle,
});

export const stackContentRoutes: Route[] = [
  reading('template', "Gives a stack's template", mapOf(), async (call) => templateDocument(await layoutOf(call))),
  reading('environment', "Gives a stack's environment", shapes.ENVIRONMENT, async (call) =>
    environmentDocument(await layoutOf(call)),
  ),
  reading('files', "Gives a stack's files", mapOf(text()), async (call) => filesDocument(await layoutOf(call))),
  reading('outputs', "Lists a stack's outputs", wrapped('outputs', listOf(shapes.OUTPUT)), async (call) => ({
    outputs: (await outputsOf(call, () => false)).map((output) => outputDocument(output, false)),
  })),
  reading('outputs/:key', 'Shows an output', wrapped('output', shapes.OUTPUT), showOutput),
  {
    ...reading('export', 'Describes a stack and its resources in one document', shapes.EXPORT, exportStack),
    role: 'member',
  },
];
