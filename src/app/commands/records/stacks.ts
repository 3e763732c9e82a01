// Finds and lists the records of stacks, at any depth.
import { Refusal } from '../../../engine/index.js';
import type { GuestSettings, StackFilter, StackPage, StackSummary } from '../../../store/index.js';
import { type Context, query } from '../../command.js';
import { RequestRefusal } from '../../errors.js';
import { OF_ROOT_STACK, STACK_PATH } from '../../inputs.js';
import { findRootStack, ownProject, ownStacks, reachableStacks, requireStack } from '../../lookup.js';
import { exactly, flag, text, typed } from '../../schema.js';
import { hiddenValuesAt } from '../../secrets/echoes.js';
import { type Restricted, restricted } from '../../secrets/visibility.js';

/** A stack's record, with its hidden parameters masked. */
export type StackView = StackSummary;
export type StackSearch = StackFilter;
export type StackOrder = Omit<StackPage, 'after'>;

type MarkedStack = StackView | Restricted<StackView>;

/** A nested stack's parameters are evaluated, so a secret id may be among them unmarked. */
function marked(context: Context, stack: StackSummary): MarkedStack {
  if (stack.depth === 0) return stack;
  return restricted(stack, async () => {
    const secrets = (await hiddenValuesAt(context, stack.rootId, stack.updatedAt ?? stack.createdAt)).exceptIn(
      stack.name,
    );
    return {
      ...stack,
      parameters: Object.fromEntries(
        Object.entries(stack.parameters).map(([name, value]) => [name, secrets.redact(value)]),
      ),
    };
  });
}

export const stackRecordCommands = {
  getStack: query({
    summary: "Gives a stack's record",
    input: exactly({ stack: STACK_PATH, orDeleted: flag() }, 'stack'),
    run: async (context, { stack, orDeleted }): Promise<MarkedStack> =>
      marked(context, await requireStack(context, stack, { orDeleted })),
  }),

  findStack: query({
    summary: 'Finds any stack by its id, or else a live one by its name',
    input: exactly({ id: text(), name: text() }, 'id', 'name'),
    async run(context, { id, name }): Promise<MarkedStack | undefined> {
      const stack = (await reachableStacks(context).get(id)) ?? (await ownStacks(context).named(name));
      return stack && marked(context, stack);
    },
  }),

  findStackOfResource: query({
    summary: "Gives the id of the project's stack that holds the resource with a physical id",
    input: exactly({ physicalId: text() }, 'physicalId'),
    run: async (context, { physicalId }): Promise<string | undefined> =>
      (await ownProject(context).recordsOf(new Set([physicalId])))[0]?.stackId,
  }),

  searchStacks: query({
    summary: 'Lists a page of the stacks that pass a filter',
    input: exactly({
      filter: typed<StackSearch>(),
      order: typed<StackOrder>(),
      marker: text('The id of the last stack of the page before.'),
      allProjects: flag('For an administrator.'),
      withCount: flag(),
    }),
    async run(
      context,
      { filter = {}, order, marker, allProjects, withCount },
    ): Promise<{ stacks: MarkedStack[]; count?: number }> {
      if (allProjects && context.access.role !== 'admin')
        throw new Refusal('forbidden', "Listing every project's stacks needs the role admin.");
      const directory = allProjects || filter.oneOf?.projectId?.length ? reachableStacks(context) : ownStacks(context);
      const after = marker === undefined ? undefined : await reachableStacks(context).get(marker);
      if (marker !== undefined && !after)
        throw new RequestRefusal('malformed', `The marker ${marker} is not the id of a stack.`);
      const stacks = await directory.list(filter, { ...order, after });
      return {
        stacks: stacks.map((stack) => marked(context, stack)),
        count: withCount ? await directory.count(filter) : undefined,
      };
    },
  }),

  guestSettings: query({
    summary: "Gives where a stack's guests reach Convect, and whether another process is listening for them",
    role: 'member',
    input: OF_ROOT_STACK,
    async run(context, { stack: name }): Promise<{ remembered: GuestSettings; isHeld: boolean }> {
      const stack = await findRootStack(context, name);
      if (stack) await context.supervisor.outwaitSilentHolder(stack.id);
      const root = stack && (await context.store.tree(stack.id).root());
      return { remembered: root?.guests ?? {}, isHeld: root !== undefined && context.supervisor.isHeld(root) };
    },
  }),
};
