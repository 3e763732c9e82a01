// Reads the body of a create, update, preview or validate request.

import { type StackSettings, type Submission, TimeSlicer } from '../../app/index.js';
import { isMap, jsonPieces, type Value } from '../../template/index.js';
import { badRequest } from '../fault.js';
import type { Call } from '../route.js';

async function textIn(slicer: TimeSlicer, name: string, value: Value): Promise<string> {
  if (typeof value !== 'string' && !isMap(value)) throw badRequest(`"${name}" must be text or a map.`);
  if (typeof value === 'string') return value;
  const pieces: string[] = [];
  for (const piece of jsonPieces(value)) {
    pieces.push(piece);
    if (slicer.isDue) await slicer.rest();
  }
  return pieces.join('');
}

export async function submissionOf(call: Call): Promise<Submission> {
  const { body } = call;
  const slicer = new TimeSlicer(call.principal.projectId);
  const textOf = (name: string, value: Value): Promise<string> => textIn(slicer, name, value);
  const files = new Map<string, string>();
  for (const [name, content] of body.map('files') ?? []) files.set(name, await textOf(`files.${name}`, content));
  await call.giveWay();
  const environmentFiles = body.texts('environment_files');
  // Clients that name environment files also send them merged, and Heat ignores that copy.
  const environment = environmentFiles.length === 0 ? body.value('environment') : undefined;
  return {
    template: await body.converted('template', (value) => textOf('template', value)),
    templateUrl: body.text('template_url'),
    files,
    filesContainer: body.text('files_container'),
    environment: environment === undefined ? undefined : await textOf('environment', environment),
    environmentFiles,
    parameters: body.map('parameters') ?? new Map(),
    use: body.texts('use'),
    clearParameters: body.texts('clear_parameters'),
  };
}

export function settingsOf({ body }: Call): StackSettings {
  const keepsFailure = body.boolean('disable_rollback');
  return {
    tags: body.tags('tags'),
    timeoutMinutes: body.integer('timeout_mins') || undefined,
    rollback: keepsFailure === undefined ? undefined : !keepsFailure,
  };
}

export function stackNameOf({ body }: Call): string {
  const name = body.text('stack_name');
  if (name === undefined) throw badRequest('No stack name specified');
  if (body.value('converge') !== undefined)
    throw badRequest('converge flag only supported in stack update (or update preview) request.');
  return name;
}
