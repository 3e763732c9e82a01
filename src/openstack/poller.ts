// Lets many reads of one collection share a list call.
import { Batcher } from './batcher.js';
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

/** Keeps a list's URL within what web servers accept. */
const IDS_PER_LIST = 80;
/** About how many listed items cost as much as one call. */
const ITEMS_PER_CALL = 20;
/** How long a list is taken to be until one has been read. */
const LIKELY_LIST_LENGTH = 60;

type Listed = ReadonlyMap<unknown, Document>;
/** By id. Each read fails by itself. */
type Reads = ReadonlyMap<string, Promise<Document | undefined>>;

const NOT_LISTED: Listed = new Map();

export class Poller {
  private readonly byId: Batcher<Reads>;
  private readonly byField = new Map<string, Batcher<Document[]>>();
  private lastListLength = LIKELY_LIST_LENGTH;

  /** `peer` names the service, for messages. */
  constructor(
    private readonly collection: Collection,
    private readonly peer: string,
  ) {
    this.byId = new Batcher(collection.filtersById ? IDS_PER_LIST : Infinity, (reads) => reads.values());
  }

  /** A caller that changes nothing gives `kept`, where a list of the whole collection is kept for its later reads. */
  async poll(service: Service, id: string, kept?: Map<object, unknown>): Promise<Document | undefined> {
    const { filtersById, listPath } = this.collection;
    // Other lists may show less of an item than reading it does, as Magnum's and Trove's do.
    if (!filtersById && !listPath) return this.itemFrom(NOT_LISTED, service, id);
    const keptList = kept?.get(this) as Promise<Listed> | undefined;
    if (keptList) return this.itemFrom(await keptList, service, id);
    return (await this.byId.ask(id, (ids) => this.readAll(service, ids, kept))).get(id);
  }

  private async readAll(service: Service, ids: string[], kept: Map<object, unknown> | undefined): Promise<Reads> {
    const listing = this.isWorthListing(ids.length) ? this.list(service, ids) : undefined;
    if (listing && !this.collection.filtersById) kept?.set(this, listing);
    const listed = (await listing) ?? NOT_LISTED;
    return new Map(ids.map((id) => [id, this.itemFrom(listed, service, id)]));
  }

  /** A list may leave out what exists, such as another project's item. */
  private async itemFrom(listed: Listed, service: Service, id: string): Promise<Document | undefined> {
    return listed.get(id) ?? unlessGone(this.read(service, id));
  }

  /** The collection's list must take several values of the field. */
  async listBy(service: Service, field: string, value: string): Promise<Document[]> {
    const { path, listPath = path, items } = this.collection;
    const batcher = this.byField.get(field) ?? new Batcher<Document[]>(IDS_PER_LIST);
    this.byField.set(field, batcher);
    const found = await batcher.ask(value, (values) => service.list(listPath, items, { query: { [field]: values } }));
    return found.filter((item) => item[field] === value);
  }

  private async read(service: Service, id: string): Promise<Document> {
    const { path, item, microversion } = this.collection;
    const reply = await service.get(`${path}/${segment(id)}`, { microversion });
    const found = item ? reply?.[item] : reply;
    if (isFilled(found)) return found;
    const url = `${await service.url()}${path}/${segment(id)}`;
    throw new CloudUnavailable(`${this.peer} gave no ${item ?? 'item'} at ${url}.`, undefined, true);
  }

  private isWorthListing(count: number): boolean {
    return count > 1 && (this.collection.filtersById === true || count * ITEMS_PER_CALL >= this.lastListLength);
  }

  private async list(service: Service, ids: string[]): Promise<Listed> {
    const { path, listPath = path, items, filtersById, microversion } = this.collection;
    try {
      const found = await service.list(listPath, items, { query: { id: filtersById ? ids : undefined }, microversion });
      this.lastListLength = found.length;
      return new Map(found.map((item) => [item.id, item]));
    } catch (error) {
      // A refused list says nothing of its items, so each is then read by itself.
      if (error instanceof CloudError) return NOT_LISTED;
      throw error;
    }
  }
}
