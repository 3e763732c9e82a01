// An index of the instances that are replaced or removed and wait to be deleted.
import type { Evaluator } from '../evaluate/evaluator.js';
import { InstanceState } from '../evaluate/resource-state.js';
import type { Instance, StackNode } from '../model/instance.js';
import { isOutgoing } from '../model/instance.js';
import type { Tree } from '../model/tree.js';

function append<K, V>(index: Map<K, Set<V>>, key: K, value: V): void {
  index.set(key, (index.get(key) ?? new Set<V>()).add(value));
}

export class Outgoing {
  private readonly byClaim = new Map<string, Set<Instance>>();
  private readonly byRequirement = new Map<string, Set<Instance>>();
  private readonly externals = new Map<string, Set<Instance>>();
  private readonly ids = new Set<string>();
  private readonly untidy = new Set<StackNode>();

  constructor(
    private readonly evaluator: Evaluator,
    private readonly tree: Tree,
  ) {
    for (const instance of tree.instances()) {
      if (!instance.current) this.add(instance);
      if (instance.placement.external) this.addExternal(instance);
    }
  }

  add(instance: Instance): void {
    this.ids.add(instance.id);
    for (let stack: StackNode | undefined = instance.stack; stack; stack = stack.parent) this.untidy.add(stack);
    for (const each of this.tree.within(instance)) {
      const handlers = this.evaluator.catalog.types.get(each.resolvedType)?.handlers;
      if (!handlers || each.lifecycle.phase === 'planned' || each.placement.external) continue;
      for (const claim of handlers.claims?.(new InstanceState(this.evaluator, each)) ?? [])
        append(this.byClaim, claim, each);
      if (!handlers.local) for (const id of each.requires) append(this.byRequirement, id, each);
    }
  }

  addExternal(instance: Instance): void {
    if (instance.physicalId !== undefined) append(this.externals, instance.physicalId, instance);
  }

  /** The resource that stays in the tree, and names the object of this outgoing one as external. */
  successorOf(instance: Instance): Instance | undefined {
    const externals = isOutgoing(instance) ? this.externals.get(instance.physicalId ?? '') : undefined;
    return [...(externals ?? [])].find((external) => !isOutgoing(external));
  }

  has(id: string): boolean {
    return this.ids.has(id);
  }

  /** Whether the stack, or one nested in it, has something to delete. */
  isUntidy(stack: StackNode | undefined): boolean {
    return stack !== undefined && this.untidy.has(stack);
  }

  claimantsOf(claim: string): Instance[] {
    return [...(this.byClaim.get(claim) ?? [])].filter(isOutgoing);
  }

  dependantsOf({ id }: Instance): Instance[] {
    return [...(this.byRequirement.get(id) ?? [])].filter(isOutgoing);
  }
}
