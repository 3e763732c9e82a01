import type { SnapshotView, StackIdentity } from '../../app/index.js';
import { listOf, wrapped } from '../../app/schema.js';
import { type Call, Reply, type Route } from '../route.js';
import * as bodies from './bodies.js';
import { heatTime, STACK } from './format.js';
import * as shapes from './shapes.js';

const SNAPSHOTS = `${STACK}/snapshots`;

async function snapshotDocuments(call: Call, snapshot?: string): Promise<object[]> {
  const stack = await call.record();
  return (await call.run('getSnapshots', { stack: call.stack, snapshot })).map((row) => snapshotDocument(stack, row));
}

function snapshotDocument(stack: StackIdentity, row: SnapshotView): object {
  const about = { id: stack.id, name: stack.name, action: 'SNAPSHOT', status: row.status, project_id: stack.projectId };
  const data = row.contents && { ...about, ...row.contents };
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
      const { snapshotId } = await call.run('takeSnapshot', {
        stack: call.stack,
        name: call.body.text('name'),
        supersede: true,
      });
      return (await snapshotDocuments(call, snapshotId))[0];
    },
  },
  {
    method: 'GET',
    path: SNAPSHOTS,
    summary: "Lists a stack's snapshots",
    replies: { 200: wrapped('snapshots', listOf(shapes.SNAPSHOT)) },
    role: 'reader',
    async handle(call) {
      return { snapshots: await snapshotDocuments(call) };
    },
  },
  {
    method: 'GET',
    path: `${SNAPSHOTS}/:snapshot`,
    summary: 'Shows a snapshot',
    replies: { 200: wrapped('snapshot', shapes.SNAPSHOT) },
    role: 'reader',
    async handle(call) {
      return { snapshot: (await snapshotDocuments(call, call.parameter('snapshot')))[0] };
    },
  },
  {
    method: 'DELETE',
    path: `${SNAPSHOTS}/:snapshot`,
    summary: 'Deletes a snapshot',
    replies: { 204: null },
    role: 'member',
    async handle(call) {
      await call.run('deleteSnapshot', { stack: call.stack, snapshot: call.parameter('snapshot') });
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
      await call.run('up', {
        stack: call.stack,
        target: { snapshot: call.parameter('snapshot'), skipQuotas: true },
        supersede: true,
      });
      return new Reply(202);
    },
  },
];
