// The rows of one root stack and all that is nested in it.
import { Blobs } from './blobs.js';
import type { Connection } from './connection.js';
import { listDoubts } from './doubts.js';
import { type EventFilter, eventProperties, listEvents, type StoredEvent } from './events.js';
import { InboxRecords } from './inbox.js';
import { type Operation, Operations } from './operations.js';
import { Resources } from './resources.js';
import { type Root, rootFromRow } from './roots.js';
import { Snapshots } from './snapshots.js';
import { StackDirectory, type StackRecord, stacksFromRows } from './stacks.js';

/** No query of this class, or of its members, reaches another tree's rows. */
export class TreeRecords {
  readonly stacks: StackDirectory;
  readonly operations: Operations;
  readonly resources: Resources;
  readonly blobs: Blobs;
  readonly inbox: InboxRecords;
  readonly snapshots: Snapshots;

  constructor(
    protected readonly connection: Connection,
    readonly rootId: string,
  ) {
    this.stacks = new StackDirectory(connection, { rootId });
    this.operations = new Operations(connection, rootId);
    this.resources = new Resources(connection, rootId);
    this.blobs = new Blobs(connection, rootId);
    this.inbox = new InboxRecords(connection, rootId);
    this.snapshots = new Snapshots(connection, rootId);
  }

  async root(): Promise<Root | undefined> {
    const roots = this.connection.db.selectFrom('roots').selectAll();
    const row = await roots.where('id', '=', this.rootId).executeTakeFirst();
    return row && rootFromRow(row);
  }

  async newestOperation(): Promise<Operation | undefined> {
    const root = await this.root();
    return root && this.operations.get(root.operation);
  }

  /** The root stack, even if it is deleted, and its live nested stacks with their goals. Parents come first. */
  async liveStacks(): Promise<StackRecord[]> {
    const rows = await this.connection.db
      .selectFrom('stacks')
      .selectAll()
      .where('rootId', '=', this.rootId)
      .where((row) => row.or([row('deletedAt', 'is', null), row('depth', '=', 0)]))
      .orderBy('depth')
      .execute();
    return stacksFromRows(this.connection, rows);
  }

  doubts<Doubt>(): Promise<Doubt[]> {
    return listDoubts(this.connection, this.rootId);
  }

  events(filter: EventFilter): Promise<StoredEvent[]> {
    return listEvents(this.connection, this.rootId, filter);
  }

  eventProperties(sequence: number): Promise<string> {
    return eventProperties(this.connection, this.rootId, sequence);
  }
}
