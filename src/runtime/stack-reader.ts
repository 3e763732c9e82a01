// The commands that only read. Arguments and results are plain JSON, so a service can offer them as they are.
import { evaluatorFor, listResources, MAX_NESTING, nodeOf, Refusal, readOutputs, requestOf } from '../engine/index.js';
import type { Root, StackSummary } from '../store/index.js';
import { stringifyJson } from '../template/index.js';
import { type Access, homeOf, requireStack, stacksOf } from './access.js';
import {
  type EventReport,
  eventReport,
  type HistoryReport,
  isoTime,
  type OutputReport,
  type ResourceReport,
  type SnapshotReport,
  type StackDetails,
  type StackReport,
  statusOf,
} from './reports.js';
import type { Runtime } from './runtime.js';
import { type TimingReport, timingOf } from './timing.js';

export interface ShowOptions {
  readonly outputs?: boolean;
  readonly operation?: number;
}

export class StackReader {
  constructor(
    protected readonly runtime: Runtime,
    protected readonly access: Access,
  ) {}

  protected stack(name: string): Promise<StackSummary> {
    return requireStack(this.runtime, this.access, name);
  }

  private async summary(stack: StackSummary): Promise<StackReport> {
    const { name, id, reason, description, createdAt, updatedAt } = stack;
    const { cloud } = await homeOf(this.runtime, stack);
    const times = { created_at: isoTime(createdAt), updated_at: updatedAt === null ? null : isoTime(updatedAt) };
    return { name, id, status: statusOf(stack), reason, cloud, description, ...times, tags: stack.tags };
  }

  async list(): Promise<StackReport[]> {
    const stacks = await stacksOf(this.runtime, this.access).list({}, { sortKeys: ['name'], ascending: true });
    return Promise.all(stacks.map((stack) => this.summary(stack)));
  }

  /** The operation is read last, so that one which has just ended is not taken for interrupted. */
  private async isInterrupted(root: Root): Promise<boolean> {
    const { store, supervisor } = this.runtime;
    if (supervisor.isAttended(root)) return false;
    return (await store.tree(root.id).operations.get(root.operation))?.status === 'IN_PROGRESS';
  }

  /** The state of one operation, or of the rollback that has followed its failure. */
  private async stateOf(
    stack: StackSummary,
    number: number,
  ): Promise<Pick<StackSummary, 'action' | 'status' | 'reason'>> {
    const { operations } = this.runtime.store.tree(stack.id);
    const own = await operations.get(number);
    if (!own) throw new Refusal('not-found', `The history of ${stack.name} has no entry ${number}.`);
    const next = own.status === 'FAILED' ? await operations.get(number + 1) : undefined;
    const { action, status, reason } = next && requestOf(next).undoes === number ? next : own;
    return { action, status, reason };
  }

  /** Here and below, `name` may also be the stack's id. With `operation`, the status is that operation's. */
  async show(name: string, { outputs = true, operation }: ShowOptions = {}): Promise<StackDetails> {
    const found = await this.stack(name);
    const stack = operation === undefined ? found : { ...found, ...(await this.stateOf(found, operation)) };
    const root = await this.runtime.store.tree(stack.id).root();
    const protection = root?.protection ?? {};
    return {
      ...(await this.summary(stack)),
      parameters: stack.parameters,
      interrupted: stack.status === 'IN_PROGRESS' && root !== undefined && (await this.isInterrupted(root)),
      protected: { stack: protection.stack ?? false, resources: protection.resources ?? [] },
      outputs: outputs && stack.deletedAt === null ? await this.outputs(stack.id) : [],
    };
  }

  async outputs(name: string): Promise<OutputReport[]> {
    const stack = await this.stack(name);
    const evaluator = await evaluatorFor(this.runtime.supervisor, await this.access.caller(stack), stack);
    const outputs = await readOutputs(evaluator, nodeOf(evaluator, stack));
    return outputs.map(({ value, failedIn: _, ...output }) => ({ ...output, json: stringifyJson(value) }));
  }

  async resources(name: string): Promise<ResourceReport[]> {
    const listed = await listResources(this.runtime.store, await this.stack(name), MAX_NESTING);
    return listed.map((resource) => ({
      path: resource.path.join('/'),
      name: resource.name,
      type: resource.type,
      status: statusOf(resource),
      reason: resource.reason,
      physical_id: resource.physicalId,
      required_by: resource.requiredBy.map((sibling) => [...resource.path.slice(0, -1), sibling].join('/')),
    }));
  }

  /** Oldest first, at every depth. With `last`, only that many of the newest. */
  async events(name: string, { after, last }: { after?: number; last?: number } = {}): Promise<EventReport[]> {
    const { id: rootId } = await this.stack(name);
    const records = this.runtime.store.tree(rootId);
    const events = await records.events(last === undefined ? { after, ascending: true } : { limit: last });
    if (last !== undefined) events.reverse();

    const prefixes = new Map([[rootId, '']]);
    async function prefixOf(stackId: string): Promise<string> {
      if (!prefixes.has(stackId)) {
        const stack = await records.stacks.get(stackId);
        prefixes.set(stackId, `${await prefixOf(stack?.parentId ?? rootId)}${stack?.parentResource}/`);
      }
      return prefixes.get(stackId) ?? '';
    }
    const reports: EventReport[] = [];
    // A nested stack's own events repeat those of the resource that holds it.
    for (const event of events.filter(({ resourceName, stackId }) => resourceName !== null || stackId === rootId)) {
      reports.push(eventReport(event, (await prefixOf(event.stackId)) + (event.resourceName ?? '')));
    }
    return reports;
  }

  /** Of the newest operation. */
  async timing(name: string): Promise<TimingReport> {
    const { id: rootId } = await this.stack(name);
    const starts = { stackIds: [rootId], oneOf: { physicalId: [rootId], status: ['IN_PROGRESS'] }, limit: 1 };
    const [start] = await this.runtime.store.tree(rootId).events(starts);
    const events = start ? await this.events(rootId, { after: start.sequence - 1 }) : [];
    return timingOf(events, await this.resources(rootId));
  }

  async history(name: string): Promise<HistoryReport[]> {
    const operations = await this.runtime.store.tree((await this.stack(name)).id).operations.list();
    const firstUse = new Map(operations.toReversed().map(({ goalId, number }) => [goalId, number]));
    return operations.map((operation) => ({
      number: operation.number,
      status: statusOf(operation),
      reason: operation.reason,
      user: operation.userName,
      time: isoTime(operation.requestedAt),
      goal: firstUse.get(operation.goalId) ?? operation.number,
      description: operation.description,
      parameters: operation.parameters,
    }));
  }

  async snapshots(name: string): Promise<SnapshotReport[]> {
    const rows = await this.runtime.store.tree((await this.stack(name)).id).snapshots.list();
    return rows.map(({ id, name: given, status, reason, createdAt }) => ({
      id,
      name: given,
      status,
      reason,
      created_at: isoTime(createdAt),
    }));
  }
}
