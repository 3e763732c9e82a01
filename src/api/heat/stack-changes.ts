// Creating, updating and deleting stacks.

import { type Call, Reply, type Route } from '../route.js';
import { wrapped } from '../schema.js';
import * as bodies from './bodies.js';
import { link, STACK } from './format.js';
import { adopt } from './handover.js';
import * as shapes from './shapes.js';
import { programOf, settingsOf, stackNameOf } from './submission.js';

async function start(call: Call, name: string): Promise<string> {
  const { engine } = call.runtime;
  const settings = settingsOf(call);
  const request = { name, program: await programOf(call) };
  const caller = await call.caller();
  return engine.apply(caller, request, await engine.plan(caller, request), settings);
}

async function create(call: Call): Promise<Reply> {
  const name = stackNameOf(call);
  const data = call.body.value('adopt_stack_data');
  const id = data === undefined ? await start(call, name) : await adopt(call, name, data);
  const url = call.stackUrl({ projectId: (await call.caller()).projectId, name, id });
  return new Reply(201, { stack: { id, links: [link('self', url)] } }, url);
}

async function update(call: Call, isPatch: boolean): Promise<Reply> {
  const { engine } = call.runtime;
  const [stack, settings] = [await call.stack(), settingsOf(call)];
  const request = {
    name: stack.name,
    stack,
    program: await programOf(call, isPatch ? stack : undefined),
    refresh: call.body.boolean('converge'),
  };
  const caller = await call.caller(stack);
  await engine.apply(caller, request, await engine.plan(caller, request), {
    ...settings,
    tags: settings.tags ?? (isPatch ? undefined : []),
  });
  return new Reply(202);
}

export const stackChangeRoutes: Route[] = [
  {
    method: 'POST',
    path: '/stacks',
    summary: 'Creates a stack, or adopts one',
    body: bodies.CREATE,
    replies: { 201: wrapped('stack', shapes.STACK) },
    role: 'member',
    handle: create,
  },
  {
    method: 'PUT',
    path: STACK,
    summary: 'Updates a stack to a new goal',
    body: bodies.UPDATE,
    replies: { 202: null },
    role: 'member',
    handle: (call) => update(call, false),
  },
  {
    method: 'PATCH',
    path: STACK,
    summary: 'Updates a stack, keeping what is left out',
    body: bodies.UPDATE,
    replies: { 202: null },
    role: 'member',
    handle: (call) => update(call, true),
  },
  {
    method: 'DELETE',
    path: STACK,
    summary: 'Deletes a stack',
    replies: { 204: null },
    role: 'member',
    async handle(call) {
      const stack = await call.stack();
      await call.runtime.engine.delete(await call.caller(stack), stack);
      return new Reply(204);
    },
  },
];
