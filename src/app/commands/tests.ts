// What only `convect/testing` may do. No service offers it.
import { dropTemplateProtection } from '../../engine/index.js';
import { change } from '../command.js';
import { OF_ROOT_STACK } from '../inputs.js';
import { requireStack } from '../lookup.js';

export const testCommands = {
  dropTemplateProtection: change({
    summary: "Lifts the protection that a stack's templates give",
    role: 'admin',
    input: OF_ROOT_STACK,
    run: async (context, { stack }): Promise<void> =>
      dropTemplateProtection(context.supervisor, await requireStack(context, stack)),
  }),
};
