// An index of the instances that are replaced or removed and wait to be deleted.
import type { Instance, StackNode } from '../model/instance.js';
import type { Tree } from '../model/tree.js';

export class Outgoing {
  private readonly ids = new Set<string>();
  private readonly untidy = new Set<StackNode>();

  constructor(tree: Tree) {
    for (const instance of tree.instances()) if (!instance.current) this.add(instance);
  }

  add(instance: Instance): void {
    this.ids.add(instance.id);
    for (let stack: StackNode | undefined = instance.stack; stack; stack = stack.parent) this.untidy.add(stack);
  }

  has(id: string): boolean {
    return this.ids.has(id);
  }

  /** Whether the stack, or one nested in it, has something to delete. */
  isUntidy(stack: StackNode | undefined): boolean {
    return stack !== undefined && this.untidy.has(stack);
  }
}
