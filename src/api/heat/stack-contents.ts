// What a stack was made from, and what it gives.
import { ANY_MAP, listOf, mapOf, type Schema, text, wrapped } from '../../app/schema.js';
import { Fault } from '../fault.js';
import type { Call, Route } from '../route.js';
import { outputDocument, STACK } from './format.js';
import * as shapes from './shapes.js';

async function showOutput(call: Call): Promise<object> {
  const wanted = call.parameter('key');
  const output = (await call.run('getOutputs', { stack: call.stack, keys: [wanted] })).find(
    ({ key }) => key === wanted,
  );
  if (!output) throw new Fault(404, 'NotFound', `Specified output key ${wanted} not found.`);
  return { output: outputDocument(output) };
}

async function exportStack(call: Call): Promise<object> {
  const { id, name, action, status, projectId, tags } = await call.record();
  const contents = await call.run('exportStack', { stack: call.stack });
  return {
    id,
    name,
    action,
    status,
    ...contents,
    project_id: projectId,
    stack_user_project_id: projectId,
    tags,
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
  reading('template', "Gives a stack's template", ANY_MAP, ({ run, stack }) => run('getTemplate', { stack })),
  reading('environment', "Gives a stack's environment", shapes.ENVIRONMENT, ({ run, stack }) =>
    run('getEnvironment', { stack }),
  ),
  reading('files', "Gives a stack's files", mapOf(text()), ({ run, stack }) => run('getFiles', { stack })),
  reading('outputs', "Lists a stack's outputs", wrapped('outputs', listOf(shapes.OUTPUT)), async (call) => ({
    outputs: (await call.run('getOutputs', { stack: call.stack, keys: [] })).map((output) =>
      outputDocument(output, false),
    ),
  })),
  reading('outputs/:key', 'Shows an output', wrapped('output', shapes.OUTPUT), showOutput),
  {
    ...reading('export', 'Describes a stack and its resources in one document', shapes.EXPORT, exportStack),
    role: 'member',
  },
];
