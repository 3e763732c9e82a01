// A resource as the APIs describe it.
import type { Instance } from '../../engine/index.js';
import type { StackSummary } from '../../store/index.js';

export type StackIdentity = Pick<StackSummary, 'projectId' | 'name' | 'id'>;

export const identityOf = ({ projectId, name, id }: StackIdentity): StackIdentity => ({ projectId, name, id });

export interface ResourceState
  extends Pick<Instance, 'name' | 'type' | 'action' | 'status' | 'reason' | 'createdAt' | 'updatedAt'> {
  readonly stack: StackIdentity;
  readonly physicalId: string | null;
}

export function stateOf(instance: Instance): ResourceState {
  const { stack, name, type, action, status, reason, createdAt, updatedAt } = instance;
  const physicalId = instance.physicalId ?? null;

  return { stack: identityOf(stack.row), name, type, physicalId, action, status, reason, createdAt, updatedAt };
}
