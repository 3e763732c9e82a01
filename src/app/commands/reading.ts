// The commands that report on root stacks.
import { protectedByTemplate, Refusal, requestOf } from '../../engine/index.js';
import { type Root, SCALE, type StackSummary } from '../../store/index.js';
import { hasSecret, mask, stringifyJson } from '../../template/index.js';
import { homeOf } from '../access.js';
import { type Context, query } from '../command.js';
import { OF_ROOT_STACK, ROOT_STACK } from '../inputs.js';
import { openForReading, ownStacks, requireStack } from '../lookup.js';
import { eventReports, resourceReports } from '../reports/listings.js';
import {
  type EventReport,
  type HistoryReport,
  isoTime,
  type OutputReport,
  type ResourceReport,
  type SnapshotReport,
  type StackDetails,
  type StackReport,
  statusOf,
} from '../reports/reports.js';
import { type TimingReport, timingOf } from '../reports/timing.js';
import { exactly, flag, text, whole } from '../schema.js';
import { markedOutputs } from '../secrets/values.js';
import { type Restricted, restricted } from '../secrets/visibility.js';

type MarkedOutput = OutputReport | Restricted<OutputReport>;

const REVEAL = flag('Give secret outputs in plain. A reader gets them masked all the same.');

async function stackReport(context: Context, stack: StackSummary): Promise<StackReport> {
  const { name, id, reason, description, createdAt, updatedAt } = stack;
  const { cloud } = await homeOf(context, stack);
  const times = { created_at: isoTime(createdAt), updated_at: updatedAt === null ? null : isoTime(updatedAt) };
  return { name, id, status: statusOf(stack), reason, cloud, description, ...times, tags: stack.tags };
}

/** The operation is read last, so that one which has just ended is not taken for interrupted. */
async function isInterrupted({ store, supervisor }: Context, root: Root): Promise<boolean> {
  if (supervisor.isAttended(root)) return false;
  return (await store.tree(root.id).operations.summary(root.operation))?.status === 'IN_PROGRESS';
}

/** Scaling shows as the stack's status while it runs, and after it has failed. The stack's own record knows nothing of it. */
async function withScaling({ store }: Context, stack: StackSummary): Promise<StackSummary> {
  const records = store.tree(stack.id);
  const root = stack.status === 'IN_PROGRESS' ? undefined : await records.root();
  const newest = root && (await records.operations.summary(root.operation));
  if (newest?.action !== SCALE || newest.status === 'COMPLETE') return stack;
  return { ...stack, action: SCALE, status: newest.status, reason: newest.reason };
}

/** The state of one operation, or of the rollback that has followed its failure. */
async function stateOf(
  { store }: Context,
  stack: StackSummary,
  number: number,
): Promise<Pick<StackSummary, 'action' | 'status' | 'reason'>> {
  const { operations } = store.tree(stack.id);
  const own = await operations.get(number);
  if (!own) throw new Refusal('not-found', `The history of ${stack.name} has no entry ${number}.`);
  const next = own.status === 'FAILED' ? await operations.get(number + 1) : undefined;
  const { action, status, reason } = next && requestOf(next).undoes === number ? next : own;
  return { action, status, reason };
}

/** With `only`, the other outputs are listed but not evaluated. */
async function outputReports(
  context: Context,
  stack: StackSummary,
  reveal = false,
  only?: string,
): Promise<MarkedOutput[]> {
  const opened = await openForReading(context, stack, { asked: reveal });
  const outputs = await markedOutputs(opened, (key) => only === undefined || key === only);
  return outputs.map(({ key, description, error, value }) => {
    const masked = { key, description, error, json: stringifyJson(mask(value)), secret: hasSecret(value) };
    return reveal ? restricted({ ...masked, json: stringifyJson(value) }, () => masked) : masked;
  });
}

export const readingCommands = {
  list: query({
    summary: 'Lists the root stacks',
    input: exactly({}),
    async run(context): Promise<StackReport[]> {
      const stacks = await ownStacks(context).list({}, { sortKeys: ['name'], ascending: true });
      return Promise.all(stacks.map(async (stack) => stackReport(context, await withScaling(context, stack))));
    },
  }),

  show: query({
    summary: "Gives a stack's status, parameters and outputs",
    input: exactly(
      { stack: ROOT_STACK, outputs: flag('False leaves the outputs out.'), reveal: REVEAL, operation: whole(1) },
      'stack',
    ),
    async run(
      context,
      { stack: name, outputs = true, reveal, operation },
    ): Promise<Omit<StackDetails, 'outputs'> & { outputs: MarkedOutput[] }> {
      const found = await requireStack(context, name);
      const stack =
        operation === undefined
          ? await withScaling(context, found)
          : { ...found, ...(await stateOf(context, found, operation)) };
      const root = await context.store.tree(stack.id).root();
      const protection = root?.protection ?? {};
      const tree = outputs && stack.deletedAt === null ? await context.supervisor.trees.read(stack.id) : undefined;
      return {
        ...(await stackReport(context, stack)),
        parameters: stack.parameters,
        operation: root?.operation ?? null,
        interrupted: stack.status === 'IN_PROGRESS' && root !== undefined && (await isInterrupted(context, root)),
        protected: { stack: protection.stack ?? false, resources: protection.resources ?? [] },
        protectedByTemplate: [...protectedByTemplate(tree)],
        outputs: tree ? await outputReports(context, stack, reveal) : [],
      };
    },
  }),

  outputs: query({
    summary: "Gives a stack's outputs",
    input: exactly(
      { stack: ROOT_STACK, reveal: REVEAL, key: text('Evaluate only this output. The others are null.') },
      'stack',
    ),
    run: async (context, { stack, reveal, key }): Promise<MarkedOutput[]> =>
      outputReports(context, await requireStack(context, stack), reveal, key),
  }),

  resources: query({
    summary: "Lists a stack's resources at every depth",
    input: OF_ROOT_STACK,
    run: async (context, { stack }): Promise<ResourceReport[]> =>
      resourceReports(context, await requireStack(context, stack)),
  }),

  events: query({
    summary: "Lists a stack's events at every depth, oldest first: those after a sequence number, or the last few",
    input: exactly({ stack: ROOT_STACK, after: whole(), last: whole() }, 'stack'),
    async run(context, { stack, after, last }): Promise<EventReport[]> {
      const root = await requireStack(context, stack);
      return eventReports(context, root, last === undefined ? { after, ascending: true } : { limit: last });
    },
  }),

  timing: query({
    summary: "Says where the time of a stack's newest operation went",
    input: OF_ROOT_STACK,
    async run(context, input): Promise<TimingReport> {
      const stack = await requireStack(context, input.stack);
      const { id } = stack;
      const [start] = await context.store
        .tree(id)
        .events({ stackIds: [id], oneOf: { physicalId: [id], status: ['IN_PROGRESS'] }, limit: 1 });
      const events = start ? await eventReports(context, stack, { after: start.sequence - 1, ascending: true }) : [];
      return timingOf(events, await resourceReports(context, stack));
    },
  }),

  history: query({
    summary: 'Lists every operation that a stack has had',
    input: OF_ROOT_STACK,
    async run(context, { stack }): Promise<HistoryReport[]> {
      const operations = await context.store.tree((await requireStack(context, stack)).id).operations.list();
      const firstUse = new Map(operations.toReversed().map(({ goalId, number }) => [goalId, number]));
      return operations.map((operation) => ({
        number: operation.number,
        status: statusOf(operation),
        reason: operation.reason,
        user: operation.userName,
        time: isoTime(operation.requestedAt),
        goal: firstUse.get(operation.goalId) ?? operation.number,
        description: operation.description,
        parameters: operation.parameters,
      }));
    },
  }),

  snapshots: query({
    summary: "Lists a stack's snapshots",
    input: OF_ROOT_STACK,
    async run(context, { stack }): Promise<SnapshotReport[]> {
      const rows = await context.store.tree((await requireStack(context, stack)).id).snapshots.list();
      return rows.map(({ id, name, status, reason, createdAt }) => ({
        id,
        name,
        status,
        reason,
        created_at: isoTime(createdAt),
      }));
    },
  }),
};
