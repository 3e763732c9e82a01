// Creating, updating and deleting stacks.

import { wrapped } from '../../app/schema.js';
import { type Call, Reply, type Route } from '../route.js';
import * as bodies from './bodies.js';
import { link, STACK } from './format.js';
import * as shapes from './shapes.js';
import { settingsOf, stackNameOf, submissionOf } from './submission.js';

async function create(call: Call): Promise<Reply> {
  const request = { name: stackNameOf(call), settings: settingsOf(call), submission: await submissionOf(call) };
  const document = call.body.value('adopt_stack_data');
  const stack = await (document === undefined
    ? call.run('createStack', request)
    : call.run('adoptStack', { ...request, document }));
  const url = call.stackUrl(stack);
  return new Reply(201, { stack: { id: stack.id, links: [link('self', url)] } }, url);
}

async function update(call: Call, isPatch: boolean): Promise<Reply> {
  await call.record();
  const [settings, submission, refresh] = [settingsOf(call), await submissionOf(call), call.body.boolean('converge')];
  await call.run('updateStack', { stack: call.stack, submission, settings, isPatch, refresh });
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
      await call.run('down', { stack: call.stack, supersede: true });
      return new Reply(204);
    },
  },
];
