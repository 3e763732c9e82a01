import type { Caller, Engine } from '../../engine/index.js';
import type { StackSummary } from '../../store/index.js';
import { badRequest } from '../fault.js';
import type { Route } from '../route.js';
import * as bodies from './bodies.js';
import { STACK } from './format.js';

const ACTIONS = new Map<string, (engine: Engine, caller: Caller, stack: StackSummary) => Promise<void>>([
  ['suspend', (engine, caller, stack) => engine.act(caller, stack, 'SUSPEND')],
  ['resume', (engine, caller, stack) => engine.act(caller, stack, 'RESUME')],
  ['check', (engine, caller, stack) => engine.act(caller, stack, 'CHECK')],
  ['cancel_update', (engine, caller, stack) => engine.cancel(caller, stack, { rollback: true })],
  ['cancel_without_rollback', (engine, caller, stack) => engine.cancel(caller, stack, { rollback: false })],
]);

export const actionRoutes: Route[] = [
  {
    method: 'POST',
    path: `${STACK}/actions`,
    summary: 'Suspends, resumes or checks a stack, or cancels its operation',
    body: bodies.ACTION,
    replies: { 200: null },
    role: 'member',
    async handle(call) {
      const stack = await call.stack();
      const [name, ...more] = call.body.names;
      if (name === undefined || more.length > 0)
        throw badRequest(name === undefined ? 'No action specified' : 'Multiple actions specified');
      const action = ACTIONS.get(name);
      if (!action) throw badRequest(`Invalid action ${name} specified`);
      await action(call.runtime.engine, await call.caller(stack), stack);
    },
  },
];
