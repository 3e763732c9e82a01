// Takes a snapshot so that a crash makes no second one, and a failure leaves none behind.
import { CloudUnavailable, type Context } from '../../plugin/index.js';
import { onlyId } from './identity.js';
import { makeOnce } from './patience.js';

/** What a snapshot of one type of resource is in the cloud, such as an image or a backup. */
export interface SnapshotKind {
  /** Waits until no task runs on the resource. */
  idle(context: Context<unknown>): Promise<unknown>;
  /** The snapshots that have exactly this name, and are not being deleted. */
  named(context: Context<unknown>, name: string): Promise<readonly { id?: unknown }[]>;
  /** Starts one, and gives its id if the cloud's reply does. */
  start(context: Context<unknown>, name: string): Promise<string | undefined>;
  /** Waits until it is whole, and throws if it has failed. */
  ready(context: Context<unknown>, id: string): Promise<unknown>;
  remove(context: Context<unknown>, id: string): Promise<void>;
}

/** Deletes what an interrupted or failed snapshot made. Nothing else has a record of it. */
export async function discardUnfinished(context: Context<unknown>, kind: SnapshotKind): Promise<void> {
  const name = context.data.unfinishedSnapshot;
  if (typeof name !== 'string') return;
  for (const { id } of await kind.named(context, name)) await kind.remove(context, String(id));
  await context.record({ data: { unfinishedSnapshot: undefined } });
}

/** Gives the snapshot's id. Its name is its marker: unique to this resource and this action, however often that runs. */
export async function snapshotOnce(context: Context<unknown>, kind: SnapshotKind): Promise<string> {
  const name = `${context.defaultName(200)}-${context.startedAt.toString(36)}`;
  const look = async (): Promise<string | undefined> => onlyId(await kind.named(context, name));
  async function start(): Promise<string> {
    const id = (await kind.start(context, name)) ?? (await look());
    if (id === undefined) throw new Error(`The cloud accepted the snapshot "${name}", but did not make it.`);
    return id;
  }

  await kind.idle(context);
  if (context.data.unfinishedSnapshot !== name) await discardUnfinished(context, kind);
  await context.record({ data: { unfinishedSnapshot: name } });
  try {
    const id = (context.resumed ? await look() : undefined) ?? (await makeOnce(context, start, look));
    await kind.ready(context, id);
    await kind.idle(context);
    await context.record({ data: { unfinishedSnapshot: undefined } });
    return id;
  } catch (error) {
    const willResume = error instanceof CloudUnavailable || (context.signal.aborted && !context.isAbandoned);
    // If this fails too, the name stays on record, and the resource's next snapshot or its deletion tries again.
    if (!willResume) await discardUnfinished(context, kind).catch(() => {});
    throw error;
  }
}
