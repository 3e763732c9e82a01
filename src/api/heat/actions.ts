import type { Caller, Supervisor } from '../../engine/index.js';
import { actOn, cancel } from '../../engine/index.js';
import type { StackSummary } from '../../store/index.js';
import { badRequest } from '../fault.js';
import type { Route } from '../route.js';
import * as bodies from './bodies.js';
import { STACK } from './format.js';

type Action = (...on: [Supervisor, Caller, StackSummary]) => Promise<unknown>;

const ACTIONS = new Map<string, Action>([
  ['suspend', (...on) => actOn(...on, 'SUSPEND')],
  ['resume', (...on) => actOn(...on, 'RESUME')],
  ['check', (...on) => actOn(...on, 'CHECK')],
  ['cancel_update', (...on) => cancel(...on, { rollback: true })],
  ['cancel_without_rollback', (...on) => cancel(...on, { rollback: false })],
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
      await action(call.runtime.supervisor, await call.caller(stack), stack);
    },
  },
];
