// A root stack with all its nested stacks and instances, in memory.
import { resourcesOf, type StackRow, type Store, stacksOf } from '../store/index.js';
import { decodeValue } from '../template/index.js';
import { type Instance, instanceFromRow } from './instance.js';
import { type ChildGoal, childGoalFromValue } from './nested-goal.js';

export class StackNode {
  private readonly byName = new Map<string, Instance[]>();
  readonly path: readonly string[];
  /** The resource of the parent stack that this stack is. */
  holder: Instance | undefined;
  /** Decoded from the row when it is first needed. */
  goal: ChildGoal | undefined;

  constructor(
    public row: StackRow,
    readonly parent: StackNode | undefined,
  ) {
    this.path = parent ? [...parent.path, row.parentResource ?? ''] : [];
  }

  get size(): number {
    return this.byName.size;
  }

  named(name: string): readonly Instance[] {
    return this.byName.get(name) ?? [];
  }

  current(name: string): Instance | undefined {
    return this.byName.get(name)?.find((instance) => instance.current);
  }

  instances(): Instance[] {
    const all: Instance[] = [];
    for (const named of this.byName.values()) for (const instance of named) all.push(instance);
    return all;
  }

  add(instance: Instance): void {
    this.byName.set(instance.name, this.named(instance.name).concat(instance));
  }

  remove(instance: Instance): void {
    const rest = this.named(instance.name).filter((other) => other !== instance);
    if (rest.length > 0) this.byName.set(instance.name, rest);
    else this.byName.delete(instance.name);
  }
}

export class Tree {
  readonly stacks = new Map<string, StackNode>();
  /** The groups that a signal has given another size. */
  readonly due = new Set<Instance>();
  /** As in the root's row. */
  guests: string | null | undefined;

  private constructor(
    private readonly store: Store,
    readonly root: StackNode,
  ) {
    this.stacks.set(root.row.id, root);
  }

  /** A tree that is not stored yet. */
  static of(store: Store, row: StackRow): Tree {
    return new Tree(store, new StackNode(row, undefined));
  }

  static async load(store: Store, rootId: string): Promise<Tree> {
    const [rootRow, ...nested] = await stacksOf(store.db, rootId);
    if (!rootRow) throw new Error(`The stack ${rootId} is gone from the store.`);
    const tree = Tree.of(store, rootRow);
    for (const row of nested) tree.stacks.set(row.id, new StackNode(row, tree.stacks.get(row.parentId ?? '')));
    for await (const page of resourcesOf(store.db, rootId)) {
      for (const row of page) {
        // A reader can meet a row whose stack an owner has added since the stacks were read.
        const stack = tree.stacks.get(row.stackId);
        if (!stack) continue;
        const instance = instanceFromRow(store, stack, row);
        stack.add(instance);
        if (instance.progress.due) tree.due.add(instance);
        const child = tree.childOf(instance);
        if (child) child.holder = instance;
      }
    }
    return tree;
  }

  childOf(instance: Instance): StackNode | undefined {
    const child = instance.physicalId === undefined ? undefined : this.stacks.get(instance.physicalId);
    return child?.parent === instance.stack && !instance.progress.external ? child : undefined;
  }

  goalOf(stack: StackNode): ChildGoal | undefined {
    const { nestedGoal } = stack.row;
    if (nestedGoal !== null) stack.goal ??= childGoalFromValue(decodeValue(this.store.cipher.open(nestedGoal)));
    return stack.goal;
  }

  *instances(): Generator<Instance> {
    for (const stack of this.stacks.values()) yield* stack.instances();
  }

  /** The instance, and all that is nested in it. */
  *within(instance: Instance): Generator<Instance> {
    yield instance;
    for (const inner of this.childOf(instance)?.instances() ?? []) yield* this.within(inner);
  }
}
