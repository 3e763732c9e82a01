import { badRequest } from '../fault.js';
import type { Call, Route } from '../route.js';
import * as bodies from './bodies.js';
import { STACK } from './format.js';

const ACTIONS = new Map<string, (call: Call) => Promise<unknown>>([
  ['suspend', ({ run, stack }) => run('act', { stack, action: 'SUSPEND', supersede: true })],
  ['resume', ({ run, stack }) => run('act', { stack, action: 'RESUME', supersede: true })],
  ['check', ({ run, stack }) => run('act', { stack, action: 'CHECK', supersede: true })],
  ['cancel_update', ({ run, stack }) => run('cancel', { stack, rollback: true })],
  ['cancel_without_rollback', ({ run, stack }) => run('cancel', { stack, rollback: false })],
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
      await call.record();
      const [name, ...more] = call.body.names;
      if (name === undefined || more.length > 0)
        throw badRequest(name === undefined ? 'No action specified' : 'Multiple actions specified');
      const action = ACTIONS.get(name);
      if (!action) throw badRequest(`Invalid action ${name} specified`);
      await action(call);
    },
  },
];
