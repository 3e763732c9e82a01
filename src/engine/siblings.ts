// From what `get_resource` gave to the instance that it came from.
import { stackArn, unwrap } from '../template/index.js';
import type { Instance } from './instance.js';
import { InstanceState } from './resource-state.js';
import type { Session } from './session.js';

export class Siblings {
  private index: Map<string, Instance> | undefined;

  constructor(private readonly session: Session) {}

  note(instance: Instance): void {
    if (!this.index || instance.physicalId === undefined) return;
    this.index.set(instance.physicalId, instance);
    const { referenceId } = this.session.catalog.types.get(instance.resolvedType)?.handlers ?? {};
    const child = this.session.options.tree?.childOf(instance);
    const reference = referenceId
      ? unwrap(referenceId(new InstanceState(this.session, instance)))
      : child && stackArn(child.row);
    if (typeof reference === 'string' && (instance.current || !this.index.has(reference)))
      this.index.set(reference, instance);
  }

  /** Anywhere in the tree, since a reference may have been passed into a nested stack. */
  find(reference: string): Instance | undefined {
    if (!this.index) {
      this.index = new Map();
      for (const instance of this.session.options.tree?.instances() ?? []) this.note(instance);
    }
    const found = this.index.get(reference);
    return found?.stack.named(found.name).includes(found) ? found : undefined;
  }
}
