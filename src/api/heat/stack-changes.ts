// Creating, updating and deleting stacks.

import { applyGoal, deleteStack, planGoal, Refusal } from '../../engine/index.js';
import { type Call, Reply, type Route } from '../route.js';
import { wrapped } from '../schema.js';
import * as bodies from './bodies.js';
import { link, STACK } from './format.js';
import { adopt } from './handover.js';
import * as shapes from './shapes.js';
import { parsedGoalOf, settingsOf, stackNameOf } from './submission.js';

async function start(call: Call, name: string): Promise<string> {
  const { supervisor } = call.runtime;
  const settings = settingsOf(call);
  const request = { name, parsedGoal: await parsedGoalOf(call) };
  const caller = await call.caller();
  return (await applyGoal(supervisor, caller, request, await planGoal(supervisor, caller, request), settings)).stackId;
}

async function create(call: Call): Promise<Reply> {
  const name = stackNameOf(call);
  const data = call.body.value('adopt_stack_data');
  const id = data === undefined ? await start(call, name) : await adopt(call, name, data);
  const url = call.stackUrl({ projectId: (await call.caller()).projectId, name, id });
  return new Reply(201, { stack: { id, links: [link('self', url)] } }, url);
}

/** A PATCH builds on the stack's goal, so it starts again if another request changes that first. */
const PATCH_ATTEMPTS = 5;

async function patch(call: Call): Promise<Reply> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await update(call, true);
    } catch (error) {
      if (attempt === PATCH_ATTEMPTS || !(error instanceof Refusal && error.code === 'stale')) throw error;
    }
  }
}

async function update(call: Call, isPatch: boolean): Promise<Reply> {
  const { supervisor } = call.runtime;
  const [stack, settings] = [await call.stack(), settingsOf(call)];
  const request = {
    name: stack.name,
    stack,
    parsedGoal: await parsedGoalOf(call, isPatch ? stack : undefined),
    refresh: call.body.boolean('converge'),
  };
  const caller = await call.caller(stack);
  await applyGoal(supervisor, caller, request, await planGoal(supervisor, caller, request), {
    isAbsolute: !isPatch,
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
    handle: patch,
  },
  {
    method: 'DELETE',
    path: STACK,
    summary: 'Deletes a stack',
    replies: { 204: null },
    role: 'member',
    async handle(call) {
      const stack = await call.stack();
      await deleteStack(call.runtime.supervisor, await call.caller(stack), stack);
      return new Reply(204);
    },
  },
];
