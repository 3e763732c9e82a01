// Lets many waits on one collection share a list call.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Collection, type Document, type Service, segment, unlessGone } from './cloud.js';

/** With fewer polls in flight than this, each reads its own item at once. */
const CROWD = 4;
const GATHER_MS = 50;
/** Keeps a list's URL within what web servers accept. */
const IDS_PER_LIST = 80;
/** About how many listed items cost as much as one call. */
const ITEMS_PER_CALL = 20;

export class Poller {
  private inFlight = 0;
  private gathering: { ids: Set<string>; listed: Promise<Map<unknown, Document>> } | undefined;
  private lastListLength = 0;

  constructor(private readonly collection: Collection) {}

  async poll(service: Service, id: string): Promise<Document | undefined> {
    this.inFlight++;
    try {
      const listed = this.inFlight > CROWD ? (await this.join(service, id)).get(id) : undefined;
      // A list may leave out what exists, such as another project's item.
      return listed ?? (await unlessGone(this.read(service, id)));
    } finally {
      this.inFlight--;
    }
  }

  private async read(service: Service, id: string): Promise<Document | undefined> {
    const { path, item } = this.collection;
    const reply = await service.get(`${path}/${segment(id)}`);
    return item ? (reply?.[item] as Document | undefined) : reply;
  }

  /** A list starts only after all its callers have asked, so none sees a state from before its own change. */
  private join(service: Service, id: string): Promise<Map<unknown, Document>> {
    if (!this.gathering || (this.collection.filtersById && this.gathering.ids.size >= IDS_PER_LIST)) {
      const ids = new Set<string>();
      const listed = sleep(GATHER_MS).then(() => {
        if (this.gathering?.ids === ids) this.gathering = undefined;
        return this.list(service, [...ids]);
      });
      this.gathering = { ids, listed };
    }
    this.gathering.ids.add(id);
    return this.gathering.listed;
  }

  private async list(service: Service, ids: string[]): Promise<Map<unknown, Document>> {
    const { path, listPath = path, items, filtersById } = this.collection;
    if (!filtersById && (ids.length < 2 || ids.length * ITEMS_PER_CALL < this.lastListLength)) return new Map();
    const found = await service.list(listPath, items, { query: { id: filtersById ? ids : undefined } });
    this.lastListLength = found.length;
    return new Map(found.map((item) => [item.id, item]));
  }
}
