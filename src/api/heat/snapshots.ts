import { snapshotContents } from '../../engine/index.js';
import { deleteSnapshot, earlierGoal, requireSnapshot, restoreRequest } from '../../runtime/snapshots.js';
import { listSnapshots, type SnapshotRow, type StackSummary } from '../../store/index.js';
import { type Call, Reply, type Route } from '../route.js';
import { listOf, wrapped } from '../schema.js';
import * as bodies from './bodies.js';
import { heatTime, STACK } from './format.js';
import * as shapes from './shapes.js';

const SNAPSHOTS = `${STACK}/snapshots`;

async function snapshotDocument({ runtime }: Call, stack: StackSummary, row: SnapshotRow): Promise<object> {
  const { program } = await earlierGoal(runtime, stack, row.operation);
  const { resources } = snapshotContents(runtime.store, row);
  const about = { id: stack.id, name: stack.name, action: 'SNAPSHOT', status: row.status, project_id: stack.projectId };
  const data = row.data === null ? null : { ...about, template: program.root?.template.document, resources };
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
      const id = await call.runtime.engine.snapshot(await call.caller(stack), stack, call.body.text('name') ?? null);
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
      const rows = await listSnapshots(call.runtime.store.db, stack.id);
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
      await deleteSnapshot(call.runtime, await call.caller(stack), stack, call.parameter('snapshot'));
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
      const { engine } = call.runtime;
      const request = await restoreRequest(call.runtime, await call.stack(), call.parameter('snapshot'));
      const caller = await call.caller(request.stack);
      await engine.apply(caller, request, await engine.plan(caller, request));
      return new Reply(202);
    },
  },
];
