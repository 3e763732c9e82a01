// A root stack with all its nested stacks and instances, in memory.

import type { GuestSettings, ResourceRecord, StackRecord, TreeRecords } from '../../store/index.js';
import { decodeValue } from '../../template/index.js';
import type { Instance } from './instance.js';
import { StackNode } from './instance.js';
import { checkIsReadable, instanceFromRecord } from './instance-record.js';
import type { ChildGoal } from './nested-goal.js';
import { childGoalFromValue } from './nested-goal.js';
import { TimeSlicer } from './time-slicer.js';

/** About what an instance or a stack takes in memory, besides its values. */
export const INSTANCE_BYTES = 1000;

export class Tree {
  readonly stacks = new Map<string, StackNode>();
  /** The groups that a signal has given another size. */
  readonly due = new Set<Instance>();
  /** The instances that a signal has changed, and whose dependants' metadata is still to be refreshed. */
  readonly signalled = new Set<Instance>();
  /** Those with which the root's last operation began. */
  guests: GuestSettings = {};
  readonly root: StackNode;

  constructor(root: StackRecord) {
    this.root = new StackNode(root, undefined);
    this.stacks.set(root.id, this.root);
  }

  static async load(records: TreeRecords): Promise<Tree> {
    const [root, ...nested] = await records.liveStacks();
    if (!root) throw new Error(`The stack ${records.rootId} is gone from the store.`);
    const tree = new Tree(root);
    for (const row of nested) tree.stacks.set(row.id, new StackNode(row, tree.stacks.get(row.parentId ?? '')));
    const slicer = new TimeSlicer(root.projectId);
    for await (const run of records.resources.all()) {
      await slicer.makeRoomFor(run.reduce((bytes, { state }) => bytes + INSTANCE_BYTES + state.length, 0));
      for (const record of run) {
        if (slicer.isDue) await slicer.rest();
        tree.addRecord(record);
      }
    }
    return tree;
  }

  private addRecord(record: ResourceRecord): void {
    // The stack's owner may have added a nested stack, with resources, since the stacks were read.
    const stack = this.stacks.get(record.stackId);
    if (!stack) return;
    const instance = instanceFromRecord(stack, record);
    stack.add(instance);
    if (instance.features.due) this.due.add(instance);
    if (instance.features.signalledAt !== undefined) this.signalled.add(instance);
    const child = this.childOf(instance);
    if (child) child.parentResource = instance;
  }

  /** Refuses a tree that has a damaged record, since nothing can be planned on that. */
  checkIsReadable(): void {
    for (const instance of this.instances()) checkIsReadable(instance);
  }

  childOf(instance: Instance): StackNode | undefined {
    const child = instance.physicalId === undefined ? undefined : this.stacks.get(instance.physicalId);
    return child?.parent === instance.stack && !instance.placement.external ? child : undefined;
  }

  goalOf(stack: StackNode): ChildGoal | undefined {
    const { nestedGoal } = stack.row;
    if (nestedGoal !== null) stack.goal ??= childGoalFromValue(decodeValue(nestedGoal));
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
