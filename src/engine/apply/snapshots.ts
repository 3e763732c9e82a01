// A snapshot is a goal, with what each resource saved of its contents.

import type { Snapshot, TreeRecords } from '../../store/index.js';
import type { Json } from '../../template/index.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import type { ExportedResource } from '../evaluate/export.js';
import { exportResources } from '../evaluate/export.js';
import { InstanceState } from '../evaluate/resource-state.js';
import { isInterruption, Refusal, Stopped } from '../model/errors.js';
import type { Instance } from '../model/instance.js';
import { newInstance, pathOf } from '../model/instance.js';
import type { Tree } from '../model/tree.js';
import type { Restoring } from '../plan/restore.js';
import { HandlerContext } from '../run/handler-context.js';
import type { Run } from '../run/run.js';
import { perRun } from '../run/run.js';

export interface SnapshotContents {
  /** By path: the type that saved something, and what it saved. */
  readonly saved: Readonly<Record<string, { readonly type: string; readonly data: Json }>>;
  readonly resources: Readonly<Record<string, ExportedResource>>;
}

export const snapshotContents = ({ contents }: Snapshot): SnapshotContents =>
  (contents as SnapshotContents | null) ?? { saved: {}, resources: {} };

/** Has one resource save its contents. What it saved stays on its instance until the whole snapshot is recorded. */
export async function saveContents(run: Run, instance: Instance, { resumed }: HandlerContext): Promise<void> {
  const { snapshot: save } = run.evaluator.typeOf(instance).handlers;
  const { features } = instance;
  const id = run.options.request.snapshotId;
  if (!save || id === undefined || features.snapshot?.saved !== undefined) return;

  const isResumed = resumed && features.snapshot !== undefined;
  const part = features.snapshot ?? { id, startedAt: run.clock.now() };
  const context = new HandlerContext(run, instance, isResumed, undefined, part.startedAt);
  features.snapshot = part;
  await context.record({});
  try {
    features.snapshot = { ...part, saved: await save(context) };
  } catch (error) {
    // A handler that fails leaves nothing. One that was only stopped may have left a backup that is still being made.
    if (!isInterruption(error) && !(error instanceof Stopped)) features.snapshot = undefined;
    throw error;
  }
}

/** Takes what the resources have saved off their instances. Write those in one transaction with the contents. */
export function collectSnapshot({ tree }: Run): { contents: SnapshotContents; instances: Instance[] } {
  const instances = [...tree.instances()].filter(({ features }) => features.snapshot?.saved !== undefined);
  const saved = instances.map((instance) => {
    const data = instance.features.snapshot?.saved ?? null;
    instance.features.snapshot = undefined;
    return [pathOf(instance).join('/'), { type: instance.resolvedType, data }] as const;
  });
  return { contents: { saved: Object.fromEntries(saved), resources: exportResources(tree, tree.root) }, instances };
}

async function discardPart(run: Run, instance: Instance): Promise<void> {
  const { snapshot: save, deleteSnapshot } = run.evaluator.typeOf(instance).handlers;
  const { startedAt, saved } = instance.features.snapshot ?? {};
  const context = new HandlerContext(run, instance, true, undefined, startedAt);
  // Only the handler knows what its interrupted call has made, so it runs to its end. One that fails leaves nothing.
  const made =
    saved ??
    (await save?.(context).catch((error) => {
      if (isInterruption(error) || error instanceof Stopped) throw error;
    }));
  if (made !== undefined) {
    instance.features.snapshot = { id: '', startedAt: 0, saved: made };
    await context.record({});
    await deleteSnapshot?.(context, made);
  }
  instance.features.snapshot = undefined;
  await context.record({});
}

/** Deletes what resources saved for a snapshot that was cut short, and that no record has. Each operation begins so. */
export async function discardUnfinishedSnapshot(run: Run): Promise<void> {
  const { operation, request } = run.options;
  const ownId = operation.action === 'SNAPSHOT' ? request.snapshotId : undefined;
  for (const instance of run.tree.instances()) {
    const { snapshot } = instance.features;
    if (snapshot && snapshot.id !== ownId) await discardPart(run, instance);
  }
}

export async function readRestoring(
  records: TreeRecords,
  snapshotId: string,
  operation: number | undefined,
): Promise<Restoring> {
  const snapshot = await records.snapshots.get(snapshotId);
  if (!snapshot) throw new Refusal('not-found', `The snapshot ${snapshotId} has been deleted.`);
  const saved = Object.entries(snapshotContents(snapshot).saved).map(([path, { data }]) => [path, data] as const);
  return { saved: new Map(saved), operation };
}

/** What the run restores from, if it is a restore. */
export const restoringIn = perRun(async ({ options: { services, operation, request } }) =>
  operation.action === 'RESTORE' && request.snapshotId
    ? readRestoring(services.store.tree(operation.rootId), request.snapshotId, operation.number)
    : undefined,
);

/** Deletes from the cloud what a snapshot's resources saved. The snapshot's record is the caller's to delete. */
export async function deleteSaved(evaluator: Evaluator, tree: Tree, snapshot: Snapshot): Promise<void> {
  for (const [name, { type, data }] of Object.entries(snapshotContents(snapshot).saved)) {
    // The resource that saved the data may be long gone.
    const standIn = newInstance(tree.root, { name, type }, type, evaluator.clock.now());
    await evaluator.typeOf(standIn).handlers.deleteSnapshot?.(new InstanceState(evaluator, standIn), data);
  }
}

/** A snapshot gets this state before its contents are deleted, so that nothing is restored from half of one. */
export const BEING_DELETED = { status: 'FAILED', reason: 'Its deletion has begun.' } as const;

export async function deleteAllSnapshots({ evaluator, tree, journal }: Run): Promise<void> {
  for (const snapshot of await evaluator.store.tree(tree.root.row.id).snapshots.list()) {
    await journal.write(({ snapshots }) => snapshots.update(snapshot.id, BEING_DELETED));
    await deleteSaved(evaluator, tree, snapshot);
    await journal.write(({ snapshots }) => snapshots.delete(snapshot.id));
  }
}
