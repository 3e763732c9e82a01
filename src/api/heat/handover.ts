// Abandoning and adopting stacks.
import { keptDocument, readAbandonDocument } from '../../engine/index.js';
import { bundleOfDocument, Handovers } from '../../runtime/handovers.js';
import { parseJson, type Value } from '../../template/index.js';
import { notFound } from '../fault.js';
import { ownEnvironment, withGlobal } from '../global-environment.js';
import type { Call, Route } from '../route.js';
import { STACK } from './format.js';
import * as shapes from './shapes.js';
import { bundleIn, settingsOf } from './submission.js';

export function handoversOf({ runtime, access, service }: Call): Handovers {
  return new Handovers(runtime, access, {
    complete: (bundle) => withGlobal(service.globalEnvironment, bundle),
    environmentOf: ownEnvironment,
  });
}

/** Gives the new stack's id. The request's files, environment and parameters lie over the document's. */
export async function adopt(call: Call, name: string, data: Value): Promise<string> {
  const { body } = call;
  const document = readAbandonDocument(data);
  const own = bundleOfDocument(document);
  const given = await bundleIn(call, undefined, own);
  // As in Heat, a template beside the document is ignored.
  const files = new Map(given.files).set(own.template, own.files.get(own.template) ?? '');
  const goal = {
    bundle: { ...given, template: own.template, files },
    parameters: body.map('parameters') ?? new Map(),
    use: body.texts('use'),
  };
  return (await handoversOf(call).adoptGoal(name, document, goal, settingsOf(call))).id;
}

async function abandon(call: Call): Promise<Value> {
  const stack = await call.stack({ orDeleted: true });
  const document =
    stack.deletedAt === null
      ? (await handoversOf(call).abandonStack(stack)).document
      : await keptDocument(call.runtime.supervisor, stack);
  if (document === undefined) throw notFound('Stack', stack.name);
  return parseJson(document);
}

export const abandonRoute: Route = {
  method: 'DELETE',
  path: `${STACK}/abandon`,
  summary: 'Forgets a stack, leaves its resources and describes them. A repeated call gives the same document',
  replies: { 200: shapes.EXPORT },
  role: 'member',
  handle: abandon,
};
