// Gives a resource another name or another stack. Only the records change.
import type { Protection, StackTransaction } from '../../store/index.js';
import { newChild } from '../apply/child-stack.js';
import { Evaluator } from '../evaluate/evaluator.js';
import { defaultNameOf, InstanceState } from '../evaluate/resource-state.js';
import { Refusal } from '../model/errors.js';
import { EMPTY_GOAL, packGoal } from '../model/goal.js';
import { type Instance, newInstance, pathOf, StackNode, transition } from '../model/instance.js';
import { MAX_NESTING, MAX_RESOURCES } from '../model/limits.js';
import { storedGoalOf } from '../model/nested-goal.js';
import { requireInstance } from '../model/paths.js';
import { Tree } from '../model/tree.js';
import type { Supervisor } from '../ownership/supervisor.js';
import { settledGoalOf } from '../ownership/undo.js';
import { type IdleStack, RecordChanges, whileUnchanged } from '../requests/idle-change.js';
import { PROVIDER } from '../types/provider.js';

export interface MoveEnd extends IdleStack {
  /** Names joined with `/`. */
  readonly path: string;
}

const MAX_NAME_LENGTH = 255;

/** The names in a path that a resource is to get. */
export function namesInNewPath(path: string): string[] {
  const names = path.split('/');
  if (names.length > MAX_NESTING + 1)
    throw new Refusal('limit', `Stacks would be nested deeper than the limit of ${MAX_NESTING}.`);
  if (names.some((name) => name === '' || name.length > MAX_NAME_LENGTH))
    throw new Refusal('invalid', `Each name in the new path must have 1 to ${MAX_NAME_LENGTH} characters.`);
  return names;
}

/** The goals that the stack has, or would roll back to. They know nothing of a resource that arrives now. */
export async function earlierGoalsOf({ store }: Supervisor, { stack, root }: IdleStack): Promise<string[]> {
  const settled = await settledGoalOf(store.tree(stack.id), root);
  return [...new Set([stack.goalId, settled?.goalId ?? packGoal(store.keys, EMPTY_GOAL).id])];
}

function requireResource(tree: Tree, { path }: MoveEnd): Instance {
  const instance = requireInstance(tree, path);
  if (instance.lifecycle.phase !== 'live' || instance.stack.named(instance.name).length > 1)
    throw new Refusal('not-supported', `The last change to ${path} did not finish. Run "up" first.`);
  return instance;
}

/** The rows that a move writes in the tree that the resource goes to. */
class Move extends RecordChanges {
  constructor(
    private readonly source: Tree,
    private readonly target: Tree,
    /** The goals of the target that know nothing of the move. */
    private readonly movedUnder: readonly string[],
    private readonly time: number,
  ) {
    super();
  }

  private vacate(stack: StackNode, name: string): void {
    if (stack.named(name).some(({ lifecycle }) => lifecycle.phase !== 'planned')) {
      const path = [...stack.path, name].join('/');
      throw new Refusal('exists', `The stack ${this.target.root.row.name} already has a resource "${path}".`);
    }
    this.removed.push(...stack.named(name));
  }

  /** The stack that a name holds. If there is none yet, one is begun, which the next update finishes from its template. */
  nested(stack: StackNode, name: string): StackNode {
    const existing = stack.current(name);
    const found = existing && this.target.childOf(existing);
    if (found) return found;
    if (existing?.physicalId) throw new Refusal('invalid', `${pathOf(existing).join('/')} is not a nested stack.`);
    this.vacate(stack, name);
    const { type } = PROVIDER.handlers;
    const parentResource = newInstance(stack, { name, type }, type, this.time);
    const child = newChild(parentResource, this.time);
    parentResource.physicalId = child.row.id;
    transition(this, parentResource, { kind: 'create-begun' });
    const nestedGoal = storedGoalOf({ place: { file: '', path: [] }, passedOver: [], members: new Map() });
    Object.assign(child.row, {
      action: 'INIT',
      status: 'COMPLETE',
      reason: '',
      description: '',
      parameters: {},
      nestedGoal,
    });

    this.stacks.push(child);
    return child;
  }

  place(instance: Instance, stack: StackNode, name: string, reason: string): void {
    this.vacate(stack, name);
    const features = { ...instance.features, defaultName: defaultNameOf(instance), movedUnder: this.movedUnder };
    this.carry({ ...instance, reason, features }, stack, name);
  }

  private carry(instance: Instance, stack: StackNode, name: string): void {
    if (stack.row.depth > MAX_NESTING)
      throw new Refusal('limit', `Stacks would be nested deeper than the limit of ${MAX_NESTING}.`);
    // Operations are numbered within one stack, so their numbers would mean other operations in the target.
    const features = { ...instance.features, createdIn: undefined, updatedIn: undefined };
    this.touch({ ...instance, stack, name, features });
    const child = this.source.childOf(instance);
    if (!child) return;
    const { id: parentId, rootId, depth } = stack.row;
    const moved = new StackNode({ ...child.row, rootId, parentId, parentResource: name, depth: depth + 1 }, stack);
    this.stacks.push(moved);
    for (const inner of child.instances()) this.carry(inner, moved, inner.name);
  }
}

/** What is protected stays so at its new path. */
async function moveProtection(
  transactionOf: (end: MoveEnd) => StackTransaction,
  from: MoveEnd,
  to: MoveEnd,
): Promise<void> {
  const protections = new Map<string, Protection>([from, to].map(({ root }) => [root.id, root.protection]));
  const pathsOf = ({ root }: MoveEnd): readonly string[] => protections.get(root.id)?.resources ?? [];
  const set = ({ root }: MoveEnd, resources: string[]): unknown =>
    protections.set(root.id, { ...protections.get(root.id), resources });
  const isMoved = (path: string): boolean => `${path}/`.startsWith(`${from.path}/`);
  const moved = pathsOf(from)
    .filter(isMoved)
    .map((path) => to.path + path.slice(from.path.length));
  if (pathsOf(from).some((path) => from.path.startsWith(`${path}/`))) moved.push(to.path);
  if (moved.length === 0) return;
  set(
    from,
    pathsOf(from).filter((path) => !isMoved(path)),
  );
  set(to, [...new Set([...pathsOf(to), ...moved])]);
  for (const end of [from, to]) await transactionOf(end).setProtection(protections.get(end.root.id) ?? {});
}

/** Whether something outside may hold a URL or a key that names the resource's place. */
async function isAddressed(supervisor: Supervisor, tree: Tree, instance: Instance): Promise<boolean> {
  const evaluator = new Evaluator({
    catalog: supervisor.catalog,
    services: supervisor,
    tree,
    projectId: tree.root.row.projectId,
  });
  const { signal, keyOpens, addedMetadata } = evaluator.typeOf(instance).handlers;
  return Boolean(signal ?? keyOpens ?? (await addedMetadata?.(new InstanceState(evaluator, instance))));
}

/** Gives notices for the user. The stacks must be in one project of one cloud. */
export async function moveResource(supervisor: Supervisor, from: MoveEnd, to: MoveEnd): Promise<string[]> {
  const { store } = supervisor;
  const names = namesInNewPath(to.path);
  const isOneStack = from.stack.id === to.stack.id;
  if (isOneStack && to.path.startsWith(`${from.path}/`))
    throw new Refusal('invalid', `${from.path} cannot move into itself.`);
  const unfit = [from, to].find(({ stack }) => stack.action === 'SUSPEND' || stack.action === 'DELETE')?.stack;
  if (unfit)
    throw new Refusal(
      'not-supported',
      `The stack ${unfit.name} is ${unfit.action}_${unfit.status}, so nothing can move in or out.`,
    );

  const source = await Tree.load(store.tree(from.stack.id));
  const target = isOneStack ? source : await Tree.load(store.tree(to.stack.id));
  const instance = requireResource(source, from);
  const leaving = [...source.within(instance)];
  const limit = supervisor.maxResources ?? MAX_RESOURCES;
  if (!isOneStack && [...target.instances()].length + leaving.length > limit)
    throw new Refusal('limit', `The stack ${to.stack.name} would hold more resources than the limit of ${limit}.`);

  const time = supervisor.clock.now();
  const move = new Move(source, target, await earlierGoalsOf(supervisor, to), time);
  const parent = names.slice(0, -1).reduce((stack, name) => move.nested(stack, name), target.root);
  move.place(instance, parent, names.at(-1) ?? '', `moved from ${from.path} of ${from.stack.name}`);
  // Nested stacks read their templates from their root's goals.
  const goalIds = isOneStack ? [] : new Set(leaving.flatMap((each) => source.childOf(each)?.row.goalId ?? []));
  const parsedGoals = await Promise.all(
    [...goalIds].map((goalId) => supervisor.parsedGoals.load(from.stack.id, goalId)),
  );
  const warns = await isAddressed(supervisor, source, instance);

  await whileUnchanged(supervisor, isOneStack ? [from] : [from, to], async (transactionOf) => {
    for (const { goal } of parsedGoals) await transactionOf(to).blobs.write(packGoal(store.keys, goal).blobs);
    const departure = new RecordChanges();
    for (const each of leaving) departure.removed.push(each);
    await departure.write(transactionOf(from), time);
    await move.write(transactionOf(to), time);
    await moveProtection(transactionOf, from, to);
  });
  return warns
    ? [`${to.path}: the URLs and keys that were handed out for it name its old place, and may stop working.`]
    : [];
}
