import { Refusal } from '../engine/index.js';
import type { Services } from './command.js';

/** Holds each project of a service to its number of operations at once. */
export class OperationLimit {
  /** By request: operations that are let in, but may not be in the store yet. */
  private readonly starting = new Map<object, { projectId: string; stackId: string }>();

  constructor(
    private readonly services: Services,
    private readonly limit: number,
  ) {}

  /** An operation that takes the place of its stack's running one is always let in. */
  async admit(request: object, projectId: string, stackId: string): Promise<void> {
    const { services, limit } = this;
    const busy = new Set(await services.store.project(projectId).busyRoots());
    for (const other of this.starting.values()) if (other.projectId === projectId) busy.add(other.stackId);
    if (busy.size >= limit && !busy.has(stackId))
      throw new Refusal(
        'limit',
        `The project has reached its limit of ${limit} operations at once. Wait for one to end.`,
      );
    this.starting.set(request, { projectId, stackId });
  }

  release(request: object): void {
    this.starting.delete(request);
  }
}
