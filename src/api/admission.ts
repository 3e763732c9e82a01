import { Refusal } from '../engine/index.js';
import type { Store } from '../store/index.js';
import type { Config } from './config.js';
import { RateLimit } from './rate-limit.js';

/** A project may use this many seconds of its rate at once. */
const BURST_SECONDS = 5;

/** Holds each project to its rate of requests, and its number of operations at once. */
export class Admission {
  /** By request: operations that are let in, but may not be in the store yet. */
  private readonly starting = new Map<object, { projectId: string; stackId: string }>();
  private readonly rate: RateLimit;

  constructor(
    private readonly store: Store,
    private readonly limits: Config['limits'],
  ) {
    this.rate = new RateLimit(limits.requests_per_second, limits.requests_per_second * BURST_SECONDS);
  }

  admitRequest(projectId: string): void {
    this.rate.admit(projectId, 'The project');
  }

  /** An operation that takes the place of its stack's running one is always let in. */
  async admit(request: object, projectId: string, stackId: string): Promise<void> {
    const busy = new Set(await this.store.project(projectId).busyRoots());
    for (const other of this.starting.values()) if (other.projectId === projectId) busy.add(other.stackId);
    const limit = this.limits.operations_per_project;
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
