import { applyGoal, deleteSnapshot, planGoal, snapshotContents, takeSnapshot } from '../../engine/index.js';
import { earlierGoal, requireSnapshot, restoreRequest } from '../../runtime/earlier-goals.js';
import type { Snapshot, StackSummary } from '../../store/index.js';
import { type Call, Reply, type Route } from '../route.js';
import { listOf, wrapped } from '../schema.js';
import * as bodies from './bodies.js';
import { heatTime, STACK } from './format.js';
import * as shapes from './shapes.js';

const SNAPSHOTS = `${STACK}/snapshots`;

async function snapshotDocument({ runtime }: Call, stack: StackSummary, row: Snapshot): Promise<object> {
  const { parsedGoal } = await earlierGoal(runtime, stack, row.operation);
  const { resources } = snapshotContents(row);
  const about = { id: stack.id, name: stack.name, action: 'SNAPSHOT', status: row.status, project_id: stack.projectId };
  const data = row.contents === null ? null : { ...about, template: parsedGoal.root?.template.document, resources };
  return {
    id: row.id,
    name: row.name,
    action: 'CREATE',
    status: row.status,
    status_reason: row.reason,
    data,
    creation_time: heatTime(row.createdAt),
  };
}

export const snapshotRoutes: Route[] = [
  {
    method: 'POST',
    path: SNAPSHOTS,
    summary: 'Takes a snapshot',
    body: bodies.NEW_SNAPSHOT,
    replies: { 200: shapes.SNAPSHOT },
    role: 'member',
    async handle(call) {
      const stack = await call.stack();
      const name = call.body.text('name') ?? null;
      const { snapshotId: id } = await takeSnapshot(call.runtime.supervisor, await call.caller(stack), stack, name);
      return snapshotDocument(call, stack, await requireSnapshot(call.runtime, stack, id));
    },
  },
  {
    method: 'GET',
    path: SNAPSHOTS,
    summary: "Lists a stack's snapshots",
    replies: { 200: wrapped('snapshots', listOf(shapes.SNAPSHOT)) },
    role: 'reader',
    async handle(call) {
      const stack = await call.stack();
      const rows = await call.runtime.store.tree(stack.id).snapshots.list();
      return { snapshots: await Promise.all(rows.map((row) => snapshotDocument(call, stack, row))) };
    },
  },
  {
    method: 'GET',
    path: `${SNAPSHOTS}/:snapshot`,
    summary: 'Shows a snapshot',
    replies: { 200: wrapped('snapshot', shapes.SNAPSHOT) },
    role: 'reader',
    async handle(call) {
      const stack = await call.stack();
      return {
        snapshot: await snapshotDocument(
          call,
          stack,
          await requireSnapshot(call.runtime, stack, call.parameter('snapshot')),
        ),
      };
    },
  },
  {
    method: 'DELETE',
    path: `${SNAPSHOTS}/:snapshot`,
    summary: 'Deletes a snapshot',
    replies: { 204: null },
    role: 'member',
    async handle(call) {
      const stack = await call.stack();
      const { id } = await requireSnapshot(call.runtime, stack, call.parameter('snapshot'));
      await deleteSnapshot(call.runtime.supervisor, await call.caller(stack), stack, id);
      return new Reply(204);
    },
  },
  {
    method: 'POST',
    path: `${SNAPSHOTS}/:snapshot/restore`,
    summary: 'Returns a stack to a snapshot',
    replies: { 202: null },
    role: 'member',
    async handle(call) {
      const { supervisor } = call.runtime;
      const request = await restoreRequest(call.runtime, await call.stack(), call.parameter('snapshot'));
      const caller = await call.caller(request.stack);
      await applyGoal(supervisor, caller, request, await planGoal(supervisor, caller, request));
      return new Reply(202);
    },
  },
];
