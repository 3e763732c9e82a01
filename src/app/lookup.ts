// Finds the stack or the resource that a command names, among those that its user can reach.
import {
  type Evaluator,
  evaluatorFor,
  listResources,
  MAX_NESTING,
  nodeOf,
  Refusal,
  type StackNode,
  type Tree,
} from '../engine/index.js';
import type { ProjectRecords, StackDirectory, StackSummary } from '../store/index.js';
import { suggest } from '../template/index.js';
import type { Context } from './command.js';
import { RequestRefusal } from './errors.js';
import type { StackAddress } from './inputs.js';

/** The rows of the user's project. Only a service's users have one. */
export const ownProject = ({ store, access }: Context): ProjectRecords => store.project(access.projectId ?? '');

/** The stacks that the user lists and finds by name. */
export const ownStacks = (context: Context): StackDirectory =>
  (context.access.projectId === undefined ? context.store.allProjects : ownProject(context)).stacks;

/** The stacks that the user finds by id. Another project's looks like one that does not exist, except to an administrator. */
export const reachableStacks = (context: Context): StackDirectory =>
  context.access.role === 'admin' ? context.store.allProjects.stacks : ownStacks(context);

/** A live root stack by name, or any root stack by id. */
export async function findRootStack(context: Context, name: string): Promise<StackSummary | undefined> {
  const stacks = ownStacks(context);
  const named = await stacks.list({ oneOf: { name: [name] } });
  if (named.length > 1) {
    const caller = await context.access.caller();
    return named.find((stack) => stack.projectId === caller.projectId) ?? named[0];
  }
  const stack = named[0] ?? (await stacks.get(name));
  return stack?.depth === 0 ? stack : undefined;
}

export const noSuchStack = (name: string): Refusal =>
  new Refusal('not-found', `The Stack (${name}) could not be found.`);

export const noSuchResource = (stack: StackSummary, name: string): Refusal =>
  new RequestRefusal('no-such-resource', `The Resource (${name}) could not be found in Stack ${stack.name}.`);

/** A `StackPath` finds a deleted stack only with `orDeleted`. */
export async function requireStack(
  context: Context,
  address: StackAddress,
  { orDeleted = false } = {},
): Promise<StackSummary> {
  if (typeof address !== 'string') {
    const stack = await reachableStacks(context).get(address.id);
    if (stack?.name !== address.name || (stack.deletedAt !== null && !orDeleted)) throw noSuchStack(address.name);
    return stack;
  }
  const stack = await findRootStack(context, address);
  if (stack) return stack;
  const names = (await ownStacks(context).list()).map((each) => each.name);
  throw new Refusal('not-found', `There is no stack named "${address}". ${suggest(address, names) ?? ''}`.trim());
}

export interface ResourceAddress {
  /** The stack that holds the resource, which may be nested. */
  readonly stack: StackSummary;
  readonly name: string;
}

/** The resource at `path` below a root stack. */
export async function resourceAt({ store }: Context, root: StackSummary, path: string): Promise<ResourceAddress> {
  const listed = await listResources(store, root, MAX_NESTING);
  const paths = listed.map((each) => each.path.join('/'));
  const resource = listed[paths.indexOf(path)];
  if (resource) return resource;
  throw new Refusal(
    'not-found',
    `The stack ${root.name} has no resource "${path}". ${suggest(path, paths) ?? ''}`.trim(),
  );
}

/** Below a root stack's name, `resource` is a path. With a `StackPath` it is a name in that very stack. */
export async function requireResource(
  context: Context,
  address: StackAddress,
  resource: string,
): Promise<ResourceAddress> {
  const stack = await requireStack(context, address);
  if (typeof address !== 'string') return { stack, name: resource };
  // A name alone could mean a stack of another cloud than the one that the user has in mind. Logging in checks that.
  await context.access.caller(stack);
  return resourceAt(context, stack, resource);
}

/** A stack whose values can be evaluated. */
export interface OpenedStack {
  readonly evaluator: Evaluator;
  readonly tree: Tree;
  readonly node: StackNode;
}

/**
 * Reading makes nothing in the cloud. The exception is an attribute such as a console's URL, which is made only for a
 * member who has `asked` for its plain value.
 */
export async function openForReading(
  { supervisor, access }: Context,
  stack: StackSummary,
  { asked = false } = {},
): Promise<OpenedStack> {
  const makesNothing = !asked || access.role === 'reader';
  const evaluator = await evaluatorFor(supervisor, await access.caller(stack), stack, { makesNothing });
  return { evaluator, tree: evaluator.options.tree as Tree, node: nodeOf(evaluator, stack) };
}
