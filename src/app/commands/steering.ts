// The commands that speak to single resources, or guard them.
import { clearHook, markHealth, pathOf, setProtection, signalResource } from '../../engine/index.js';
import { change, query } from '../command.js';
import { ANY_STACK, OF_ROOT_STACK, RESOURCE, ROOT_STACK } from '../inputs.js';
import { requireResource, requireStack, resourceAt } from '../lookup.js';
import type { HookReport, StackDetails } from '../reports/reports.js';
import { anything, exactly, flag, TEXTS, text } from '../schema.js';

const ONE_RESOURCE = { stack: ANY_STACK, resource: RESOURCE };

export const steeringCommands = {
  markHealth: change({
    summary: 'Has the next update replace a resource, or takes that back',
    input: exactly({ ...ONE_RESOURCE, unhealthy: flag(), reason: text() }, 'stack', 'resource', 'unhealthy'),
    async run(context, input): Promise<void> {
      const { stack, name } = await requireResource(context, input.stack, input.resource);
      await markHealth(context.supervisor, stack, name, input.unhealthy, input.reason);
    },
  }),

  signal: change({
    summary: 'Sends a signal to a resource',
    input: exactly(
      {
        ...ONE_RESOURCE,
        payload: anything('What the signal says.'),
        idempotencyKey: text('Signals with the same key count once.'),
      },
      'stack',
      'resource',
    ),
    async run(context, input): Promise<void> {
      const { stack, name } = await requireResource(context, input.stack, input.resource);
      await signalResource(context.supervisor, stack, name, input.payload ?? null, {
        idempotencyKey: input.idempotencyKey,
      });
    },
  }),

  hooks: query({
    summary: 'Lists the resources that wait at a hook',
    input: OF_ROOT_STACK,
    async run(context, { stack }): Promise<HookReport[]> {
      const tree = await context.supervisor.trees.read((await requireStack(context, stack)).id);
      return [...tree.instances()].flatMap((instance) => {
        const { hook } = instance.features;
        return hook ? { path: pathOf(instance).join('/'), hook } : [];
      });
    },
  }),

  clearHook: change({
    summary: 'Lets a resource go on from a hook',
    input: exactly({ ...ONE_RESOURCE, hook: text() }, 'stack', 'resource', 'hook'),
    async run(context, input): Promise<void> {
      const { stack, name } = await requireResource(context, input.stack, input.resource);
      await clearHook(context.supervisor, stack, name, input.hook);
    },
  }),

  protect: change({
    summary: 'Protects the given resources from any loss, or with none the stack from deletion',
    input: exactly(
      { stack: ROOT_STACK, resources: TEXTS, isProtected: flag('False lifts the protection.') },
      'stack',
      'isProtected',
    ),
    async run(context, { stack: name, resources: paths = [], isProtected }): Promise<StackDetails['protected']> {
      const stack = await requireStack(context, name);
      // Logging in checks that the user's cloud is the stack's own.
      await context.access.caller(stack);
      const before = (await context.store.tree(stack.id).root())?.protection.resources ?? [];
      for (const path of paths) if (isProtected || !before.includes(path)) await resourceAt(context, stack, path);
      const after = await setProtection(context.supervisor, stack, paths, isProtected);
      return { stack: after.stack ?? false, resources: after.resources ?? [] };
    },
  }),
};
