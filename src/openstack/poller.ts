// Lets many waits on one collection share a list call.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  CloudError,
  CloudUnavailable,
  type Collection,
  type Document,
  type Service,
  segment,
  unlessGone,
} from './cloud.js';
import { isFilled } from './shape.js';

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

  /** `peer` names the service, for messages. */
  constructor(
    private readonly collection: Collection,
    private readonly peer: string,
  ) {}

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

  private async read(service: Service, id: string): Promise<Document> {
    const { path, item } = this.collection;
    const reply = await service.get(`${path}/${segment(id)}`);
    const found = item ? reply?.[item] : reply;
    if (isFilled(found)) return found;
    const url = `${await service.url()}${path}/${segment(id)}`;
    throw new CloudUnavailable(`${this.peer} gave no ${item ?? 'item'} at ${url}.`, undefined, true);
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
    const found = await service
      .list(listPath, items, { query: { id: filtersById ? ids : undefined } })
      // A refused list says nothing of its items, so each is then read by itself.
      .catch((error) => (error instanceof CloudError ? [] : Promise.reject(error)));
    this.lastListLength = found.length;
    return new Map(found.map((item) => [item.id, item]));
  }
}
