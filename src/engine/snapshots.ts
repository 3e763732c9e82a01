// A snapshot is a goal, with what each resource saved of its contents.
import { listSnapshots, type SnapshotRow, type Store } from '../store/index.js';
import type { Json } from '../template/index.js';
import { type ExportedResource, exportResources } from './export.js';
import { newInstance, pathOf } from './instance.js';
import { InstanceState } from './resource-state.js';
import type { Run } from './run.js';
import type { Session } from './session.js';

export interface SnapshotContents {
  /** By path: the type that saved something, and what it saved. */
  readonly saved: Readonly<Record<string, { readonly type: string; readonly data: Json }>>;
  readonly resources: Readonly<Record<string, ExportedResource>>;
}

export function sealSnapshot(run: Run): string {
  const saved = [...run.tree.instances()].flatMap((instance) => {
    const path = pathOf(instance).join('/');
    const data = instance.current ? run.snapshots?.[path] : undefined;
    return data === undefined ? [] : [[path, { type: instance.resolvedType, data }] as const];
  });
  const contents: SnapshotContents = {
    saved: Object.fromEntries(saved),
    resources: exportResources(run.tree, run.tree.root),
  };
  return run.options.services.store.cipher.seal(JSON.stringify(contents));
}

export function snapshotContents(store: Store, { data }: Pick<SnapshotRow, 'data'>): SnapshotContents {
  return data === null ? { saved: {}, resources: {} } : JSON.parse(store.cipher.open(data));
}

export async function readSnapshotData(store: Store, id: string): Promise<Record<string, Json>> {
  const row = await store.db.selectFrom('snapshots').select('data').where('id', '=', id).executeTakeFirst();
  if (!row) throw new Error(`The snapshot ${id} has been deleted.`);
  return Object.fromEntries(Object.entries(snapshotContents(store, row).saved).map(([path, { data }]) => [path, data]));
}

/** Deletes what the resources saved, and then the record. Without an id, every snapshot of the stack. */
export async function deleteSnapshotsOf(session: Session, id?: string): Promise<void> {
  const { services, tree } = session.options;
  if (!services || !tree) return;
  const { store } = services;
  const rows = await listSnapshots(store.db, tree.root.row.id);
  for (const row of rows.filter((each) => id === undefined || each.id === id)) {
    for (const [path, { type, data }] of Object.entries(snapshotContents(store, row).saved)) {
      // The resource that saved it may be long gone.
      const standIn = newInstance(tree.root, path, type, type);
      await session.typeOf(standIn).handlers.deleteSnapshot?.(new InstanceState(session, standIn), data);
    }
    await store.db.deleteFrom('snapshots').where('id', '=', row.id).execute();
  }
}
