// The routes behind `--server`: each runs one method of `Stacks` for the caller.
import { Stacks } from '../runtime/index.js';
import { REMOTE_METHODS } from '../runtime/remote-methods.js';
import { toPlain } from '../template/index.js';
import { badRequest } from './fault.js';
import type { Route } from './route.js';

export const commandRoutes: Route[] = Object.entries(REMOTE_METHODS).map(([method, effect]) => ({
  method: 'POST',
  path: `/convect/${method}`,
  summary: `Runs the command line's "${method}"`,
  role: effect === 'reads' ? 'reader' : 'member',
  async handle(call) {
    const given = call.body.value('arguments') ?? [];
    if (!Array.isArray(given)) throw badRequest('"arguments" must be a list.');
    const access = {
      projectId: call.principal.projectId,
      maxStacks: call.service.maxStacksPerProject,
      caller: () => call.caller(),
    };
    const stacks = new Stacks(call.runtime, access);
    return { result: await Reflect.apply(stacks[method as keyof typeof REMOTE_METHODS], stacks, given.map(toPlain)) };
  },
}));
