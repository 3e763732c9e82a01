// Gives a resource another name or another stack. Only the records change.
import { type Database, getOperation, writeBlobs } from '../store/index.js';
import { encodeValue, suggest } from '../template/index.js';
import { newChild } from './child-stack.js';
import { Refusal } from './errors.js';
import { EMPTY_GOAL, packGoal } from './goal.js';
import type { Host } from './host.js';
import { type IdleStack, whileUnchanged, writeRecords } from './idle-change.js';
import { type Instance, newInstance, pathOf } from './instance.js';
import { MAX_NESTING, MAX_RESOURCES } from './limits.js';
import { childGoalToValue } from './nested-goal.js';
import { PROVIDER } from './provider.js';
import type { Protection } from './request.js';
import { defaultNameOf, InstanceState } from './resource-state.js';
import { Session } from './session.js';
import { StackNode, Tree } from './tree.js';

export interface MoveEnd extends IdleStack {
  /** Names joined with `/`. */
  readonly path: string;
}

const MAX_NAME_LENGTH = 255;

function requireResource(tree: Tree, { stack, path }: MoveEnd): Instance {
  const made = new Map(
    [...tree.instances()].flatMap((each) =>
      each.current && each.physicalId ? [[pathOf(each).join('/'), each] as const] : [],
    ),
  );
  const instance = made.get(path);
  if (!instance)
    throw new Refusal(
      'not-found',
      `The stack ${stack.name} has no resource "${path}". ${suggest(path, made.keys()) ?? ''}`.trim(),
    );
  if (instance.progress.phase !== 'live' || instance.stack.named(instance.name).length > 1)
    throw new Refusal('not-supported', `The last change to ${path} did not finish. Run "up" first.`);
  return instance;
}

/** The rows that a move writes in the tree that the resource goes to. */
class Move {
  readonly stacks: StackNode[] = [];
  readonly instances: Instance[] = [];
  readonly displaced: Instance[] = [];

  constructor(
    private readonly source: Tree,
    private readonly target: Tree,
    /** The goals of the target that know nothing of the move. */
    private readonly movedUnder: readonly string[],
  ) {}

  private vacate(stack: StackNode, name: string): void {
    if (stack.named(name).some(({ progress }) => progress.phase !== 'planned')) {
      const path = [...stack.path, name].join('/');
      throw new Refusal('exists', `The stack ${this.target.root.row.name} already has a resource "${path}".`);
    }
    this.displaced.push(...stack.named(name));
  }

  /** The stack that a name holds. If there is none yet, one is begun, which the next update finishes from its template. */
  nested(stack: StackNode, name: string): StackNode {
    const existing = stack.current(name);
    const found = existing && this.target.childOf(existing);
    if (found) return found;
    if (existing?.physicalId) throw new Refusal('invalid', `${pathOf(existing).join('/')} is not a nested stack.`);
    this.vacate(stack, name);
    const holder = newInstance(stack, name, PROVIDER.handlers.type, PROVIDER.handlers.type);
    const child = newChild(holder);
    holder.physicalId = child.row.id;
    holder.progress.phase = 'creating';
    const nestedGoal = encodeValue(
      childGoalToValue({ place: { file: '', path: [] }, passedOver: [], members: new Map() }),
    );
    Object.assign(child.row, {
      action: 'INIT',
      status: 'COMPLETE',
      reason: '',
      description: '',
      parameters: '{}',
      nestedGoal,
    });
    this.instances.push(holder);
    this.stacks.push(child);
    return child;
  }

  place(instance: Instance, stack: StackNode, name: string, reason: string): void {
    this.vacate(stack, name);
    const progress = { ...instance.progress, defaultName: defaultNameOf(instance), movedUnder: this.movedUnder };
    this.carry({ ...instance, reason, progress }, stack, name);
  }

  private carry(instance: Instance, stack: StackNode, name: string): void {
    if (stack.row.depth > MAX_NESTING)
      throw new Refusal('limit', `Stacks would be nested deeper than the limit of ${MAX_NESTING}.`);
    this.instances.push({ ...instance, stack, name });
    const child = this.source.childOf(instance);
    if (!child) return;
    const { id: parentId, rootId, depth } = stack.row;
    const moved = new StackNode({ ...child.row, rootId, parentId, parentResource: name, depth: depth + 1 }, stack);
    this.stacks.push(moved);
    for (const inner of child.instances()) this.carry(inner, moved, inner.name);
  }
}

/** What is protected stays so at its new path. */
async function moveProtection(db: Database, from: MoveEnd, to: MoveEnd): Promise<void> {
  const protections = new Map([from, to].map(({ root }) => [root.id, JSON.parse(root.protection) as Protection]));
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
  for (const [id, protection] of protections)
    await db
      .updateTable('roots')
      .set({ protection: JSON.stringify(protection) })
      .where('id', '=', id)
      .execute();
}

/** Whether something outside may hold a URL or a key that names the resource's place. */
async function isAddressed(host: Host, tree: Tree, instance: Instance): Promise<boolean> {
  const session = new Session({ catalog: host.catalog, services: host, tree, projectId: tree.root.row.projectId });
  const { signal, keyOpens, addedMetadata } = session.typeOf(instance).handlers;
  return Boolean(signal ?? keyOpens ?? (await addedMetadata?.(new InstanceState(session, instance))));
}

/** Gives notices for the user. The stacks must be in one project of one cloud. */
export async function moveResource(host: Host, from: MoveEnd, to: MoveEnd): Promise<string[]> {
  const { store } = host;
  const names = to.path.split('/');
  if (names.length > MAX_NESTING + 1)
    throw new Refusal('limit', `Stacks would be nested deeper than the limit of ${MAX_NESTING}.`);
  if (names.some((name) => name === '' || name.length > MAX_NAME_LENGTH))
    throw new Refusal('invalid', `Each name in the new path must have 1 to ${MAX_NAME_LENGTH} characters.`);
  const isOneStack = from.stack.id === to.stack.id;
  if (isOneStack && to.path.startsWith(`${from.path}/`))
    throw new Refusal('invalid', `${from.path} cannot move into itself.`);
  const unfit = [from, to].find(({ stack }) => stack.action === 'SUSPEND' || stack.action === 'DELETE')?.stack;
  if (unfit)
    throw new Refusal(
      'not-supported',
      `The stack ${unfit.name} is ${unfit.action}_${unfit.status}, so nothing can move in or out.`,
    );

  const source = await Tree.load(store, from.stack.id);
  const target = isOneStack ? source : await Tree.load(store, to.stack.id);
  const instance = requireResource(source, from);
  const leaving = [...source.within(instance)];
  const limit = host.maxResources ?? MAX_RESOURCES;
  if (!isOneStack && [...target.instances()].length + leaving.length > limit)
    throw new Refusal('limit', `The stack ${to.stack.name} would hold more resources than the limit of ${limit}.`);

  const settled = await getOperation(store.db, to.stack.id, to.root.settled ?? 0);
  const move = new Move(source, target, [
    ...new Set([to.stack.goalId, settled?.goalId ?? packGoal(store, EMPTY_GOAL).id]),
  ]);
  const parent = names.slice(0, -1).reduce((stack, name) => move.nested(stack, name), target.root);
  move.place(instance, parent, names.at(-1) ?? '', `moved from ${from.path} of ${from.stack.name}`);
  // Nested stacks read their templates from their root's goals.
  const goalIds = isOneStack ? [] : new Set(leaving.flatMap((each) => source.childOf(each)?.row.goalId ?? []));
  const programs = await Promise.all([...goalIds].map((goalId) => host.programs.load(from.stack.id, goalId)));
  const warns = await isAddressed(host, source, instance);

  await whileUnchanged(host, isOneStack ? [from] : [from, to], async (db) => {
    for (const { goal } of programs) await writeBlobs(store, db, to.stack.id, packGoal(store, goal).blobs);
    await writeRecords(store, db, from.stack.id, { removed: leaving });
    await writeRecords(store, db, to.stack.id, {
      stacks: move.stacks,
      instances: move.instances,
      removed: move.displaced,
    });
    await moveProtection(db, from, to);
  });
  return warns
    ? [`${to.path}: the URLs and keys that were handed out for it name its old place, and may stop working.`]
    : [];
}
