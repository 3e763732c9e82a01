// An index of the instances that are replaced or removed and wait to be deleted.
import type { Instance } from './instance.js';
import { InstanceState } from './resource-state.js';
import type { Session } from './session.js';
import type { StackNode, Tree } from './tree.js';

function append<K, V>(index: Map<K, Set<V>>, key: K, value: V): void {
  index.set(key, (index.get(key) ?? new Set<V>()).add(value));
}

export function isOutgoing(instance: Instance | undefined): boolean {
  return instance !== undefined && (!instance.current || isOutgoing(instance.stack.holder));
}

export class Outgoing {
  private readonly byClaim = new Map<string, Set<Instance>>();
  private readonly byRequirement = new Map<string, Set<Instance>>();
  private readonly ids = new Set<string>();
  private readonly untidy = new Set<StackNode>();
  /** So that two resources that need the same thing out of the way share the work. */
  readonly releases = new Map<Instance, Promise<void>>();
  readonly removals = new Map<Instance, Promise<void>>();

  constructor(
    private readonly session: Session,
    private readonly tree: Tree,
  ) {
    for (const instance of tree.instances()) if (!instance.current) this.add(instance);
  }

  add(instance: Instance): void {
    this.ids.add(instance.id);
    for (let stack: StackNode | undefined = instance.stack; stack; stack = stack.parent) this.untidy.add(stack);
    for (const each of this.tree.within(instance)) {
      const handlers = this.session.catalog.types.get(each.resolvedType)?.handlers;
      if (!handlers || each.progress.phase === 'planned' || each.progress.external) continue;
      for (const claim of handlers.claims?.(new InstanceState(this.session, each)) ?? [])
        append(this.byClaim, claim, each);
      if (!handlers.local) for (const id of each.requires) append(this.byRequirement, id, each);
    }
  }

  has(id: string): boolean {
    return this.ids.has(id);
  }

  /** Whether the stack, or one nested in it, has something to delete. */
  isUntidy(stack: StackNode | undefined): boolean {
    return stack !== undefined && this.untidy.has(stack);
  }

  holdersOf(claim: string): Instance[] {
    return [...(this.byClaim.get(claim) ?? [])].filter(isOutgoing);
  }

  dependantsOf({ id }: Instance): Instance[] {
    return [...(this.byRequirement.get(id) ?? [])].filter(isOutgoing);
  }
}
