// Finds the resource that a failed operation began to go wrong at.
import {
  Evaluator,
  type Instance,
  type ParsedGoal,
  readLayout,
  shownInstance,
  type Tree,
  validate,
} from '../../engine/index.js';
import { type OperationSummary, SCALE, type StackSummary } from '../../store/index.js';
import type { Context } from '../command.js';
import { type Excerpt, excerptOf } from './excerpt.js';
import { eventReports } from './listings.js';
import type { EventReport } from './reports.js';

export interface FailureReport {
  /** Empty where no resource is to blame. */
  readonly path: string;
  readonly reason: string;
  readonly source?: Excerpt;
}

/** A name may hold a slash, so the path is matched against each stack's rather than split. */
export function instanceAt(tree: Tree, path: string): Instance | undefined {
  for (const stack of tree.stacks.values()) {
    const prefix = stack.path.map((name) => `${name}/`).join('');
    const instance = path.startsWith(prefix) && shownInstance(stack, path.slice(prefix.length));
    if (instance) return instance;
  }
  return undefined;
}

export async function definitionOf(evaluator: Evaluator, { stack, name }: Instance): Promise<Excerpt | undefined> {
  const { template, parsedGoal } = await readLayout(evaluator, stack);
  const place = template.resources.get(name)?.place;
  return place && excerptOf(evaluator.catalog, parsedGoal, place);
}

/** After a rollback the failed goal's nested stacks are gone, so their templates are found from the goal alone. */
async function definitionIn({ catalog }: Context, parsedGoal: ParsedGoal, path: string): Promise<Excerpt | undefined> {
  let { root: stack } = await validate(catalog, parsedGoal);
  let place = stack.layout?.template.resources.get(path)?.place;
  for (const name of path.split('/')) {
    // The members of a group are alike, and one of them stands for all.
    const item = stack.items.find((each) => each.name === name) ?? (/^\d+$/.test(name) ? stack.items[0] : undefined);
    place = (item && stack.layout?.template.resources.get(item.name)?.place) ?? place;
    if (!item?.nested) break;
    stack = item.nested;
  }
  return place && excerptOf(catalog, parsedGoal, place);
}

/** The first resource to fail in that operation. Those that hold it fail after it. */
async function firstFailed(
  context: Context,
  root: StackSummary,
  failed: OperationSummary,
): Promise<EventReport | undefined> {
  const rootId = root.id;
  const records = context.store.tree(rootId);
  const own = { stackIds: [rootId], limit: 1 };
  const [end] = await records.events({ ...own, oneOf: { physicalId: [rootId], status: ['FAILED'] } });
  // A cancel with rollback leaves no such event, and the newest is then that of an earlier operation.
  if (!end || end.time < failed.requestedAt) return undefined;
  const [start] = await records.events({
    ...own,
    oneOf: { physicalId: [rootId], status: ['IN_PROGRESS'] },
    after: end.sequence,
  });
  const failures = await eventReports(context, root, {
    after: start?.sequence,
    ascending: true,
    oneOf: { status: ['FAILED'] },
  });
  return failures.find(
    ({ path, status, sequence }) => path !== '' && sequence < end.sequence && status !== 'SIGNAL_FAILED',
  );
}

export async function failureOf(context: Context, stack: StackSummary): Promise<FailureReport | null> {
  const { store, supervisor, catalog } = context;
  const all = await store.tree(stack.id).operations.list();
  // Scaling that goes well says nothing about the operation before it.
  const operations = all.filter(({ action }) => action !== SCALE);
  const own = operations.at(stack.status !== 'FAILED' && stack.action === 'ROLLBACK' ? -2 : -1);
  const failed = all.at(-1)?.status === 'FAILED' ? all.at(-1) : own;
  if (failed?.status !== 'FAILED') return null;
  const { path = '', reason = failed.reason } = (await firstFailed(context, stack, failed)) ?? {};
  if (!path) return { path, reason };
  const tree = await supervisor.trees.read(stack.id);
  const instance = failed.goalId === stack.goalId ? instanceAt(tree, path) : undefined;
  const source = instance
    ? await definitionOf(new Evaluator({ catalog, services: supervisor, tree, projectId: stack.projectId }), instance)
    : await definitionIn(context, await supervisor.parsedGoals.load(stack.id, failed.goalId), path);
  return { path, reason, source };
}
