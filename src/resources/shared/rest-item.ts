// Calls on one item of a REST collection.
import {
  type Cloud,
  type CloudError,
  type Collection,
  type Document,
  type ReadContext,
  type Service,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { idOf } from './identity.js';
import { type Outlook, type Waiter, whenAllowed } from './patience.js';

export interface Statuses {
  /** The member that holds the status, if not `status`. */
  readonly field?: string;
  /** Those that pass by themselves. */
  readonly busy: RegExp;
  readonly failed: RegExp;
  /** Whether an item with a failed status is whole all the same, since only a change to it failed. */
  isIntact?(item: Document): boolean;
  /** For a service that deletes in the background: the status that says it could not. */
  readonly failedToDelete?: RegExp;
  /** As in a wait's `Pace`. */
  readonly patienceMs?: number;
  /** The cloud's own account of a failure. */
  reason?(item: Document, service: Service): Promise<string | undefined>;
}

export interface RestApi {
  readonly service: string;
  /** What an item is called in messages. */
  readonly noun: string;
  readonly collection: Collection;
  /** Its lists may refuse any filter, so they are read whole. */
  readonly isUnfiltered?: boolean;
  readonly updateMethod?: 'put' | 'patch';
  /** The body of a change, where that is not the item's fields. */
  changeBody?(fields: Document): unknown;
  readonly statuses?: Statuses;
  /** Whether a refusal may pass. Without this, only a 409 on a change or a delete may. */
  outlook?(refusal: CloudError, action: 'create' | 'update' | 'delete'): Outlook;
}

export function outlookOf(api: RestApi, action: 'create' | 'update' | 'delete'): (refusal: CloudError) => Outlook {
  return (refusal) =>
    api.outlook?.(refusal, action) ?? (refusal.status === 409 && action !== 'create' ? 'perhaps' : 'never');
}

export function wrap({ item }: Collection, fields: Document): Document {
  return item ? { [item]: fields } : fields;
}

export function unwrapItem({ item }: Collection, reply: Document): Document {
  return item ? (reply[item] as Document) : reply;
}

/** The handler `isWhole`, for a type whose delete does nothing to its item but to ask for that to be deleted. */
export function isWholeIn(api: RestApi): (context: ReadContext<unknown>) => Promise<boolean> {
  return (context) => new RestItem(api, context.cloud, idOf(context)).isWhole();
}

export class RestItem {
  readonly service: Service;

  constructor(
    private readonly api: RestApi,
    cloud: Cloud,
    readonly id: string,
  ) {
    this.service = cloud.service(api.service);
  }

  get path(): string {
    return `${this.api.collection.path}/${segment(this.id)}`;
  }

  read<T = Document>(): Promise<T | undefined> {
    return this.service.poll<T>(this.api.collection, this.id);
  }

  async get<T = Document>(): Promise<T> {
    const item = await this.read<T>();
    if (!item) throw new Error(`The ${this.api.noun} ${this.id} no longer exists.`);
    return item;
  }

  /** Gives the item as the reply shows it. */
  async change(context: Waiter, fields: Document): Promise<Document> {
    const { collection, updateMethod = 'put' } = this.api;
    const body = this.api.changeBody?.(fields) ?? wrap(collection, fields);
    const send = (): Promise<Document | undefined> => this.service[updateMethod](this.path, body);
    const reply = await whenAllowed(context, outlookOf(this.api, 'update'), send);
    return reply ? unwrapItem(collection, reply) : this.get();
  }

  /** For a wait that looks by reading this item. `what` follows the item's name, and `startMs` is as in `Pace`. */
  waitFor<T>(context: Waiter, what: string, check: () => Promise<T | undefined | false>, startMs?: number): Promise<T> {
    const { service, noun, collection, statuses } = this.api;
    const pace = { sharedBy: service + collection.path, patienceMs: statuses?.patienceMs, startMs };
    return context.waitFor(`the ${noun} ${this.id} ${what}`, check, pace);
  }

  /** Waits until the item is not busy. `known` saves a call where a reply has just shown it. */
  async idle(context: Waiter, known?: Document): Promise<Document> {
    if (known && !this.is('busy', known)) return known;
    return this.waitFor(context, 'to be ready', async () => {
      const item = await this.get();
      return !this.is('busy', item) && item;
    });
  }

  /** As `idle`, but throws if the item has failed. */
  async ready(context: Waiter, known?: Document): Promise<Document> {
    const item = await this.idle(context, known);
    if (this.is('failed', item)) throw await this.failure(item);
    return item;
  }

  /** Whether it exists and has not failed. */
  async isWell(): Promise<boolean> {
    const item = await this.read();
    return item !== undefined && !this.is('failed', item);
  }

  /** Whether it exists, has not failed, and is not busy, as one that is being deleted is. */
  async isWhole(): Promise<boolean> {
    const item = await this.read();
    return item !== undefined && !this.is('busy', item) && !this.is('failed', item);
  }

  /** Whether it exists, and has failed in no way that only a replacement would mend. */
  async isUsable(): Promise<boolean> {
    const item = await this.read();
    return item !== undefined && (!this.is('failed', item) || (this.api.statuses?.isIntact?.(item) ?? false));
  }

  /** Asks for it to be deleted, without waiting. */
  async discard(): Promise<void> {
    await unlessGone(this.service.delete(this.path));
  }

  async delete(context: Waiter): Promise<void> {
    const what = 'to be deleted';
    const isSlow = this.api.statuses?.failedToDelete !== undefined;
    const settle = async (): Promise<{ item?: Document } | false> => {
      const item = await this.read();
      return !(item && this.is('busy', item)) && { item };
    };
    if (isSlow && !(await this.waitFor(context, what, settle)).item) return;
    await whenAllowed(context, outlookOf(this.api, 'delete'), () => this.discard());
    if (!isSlow) return;
    await this.waitFor(context, what, async () => {
      const item = await this.read();
      if (item && this.is('failedToDelete', item)) throw await this.failure(item);
      return !item;
    });
  }

  is(state: 'busy' | 'failed' | 'failedToDelete', item: Document): boolean {
    return this.api.statuses?.[state]?.test(this.statusOf(item)) ?? false;
  }

  async failure(item: Document): Promise<Error> {
    const reason = await this.api.statuses?.reason?.(item, this.service);
    return new Error(
      `The ${this.api.noun} ${this.id} has the status ${this.statusOf(item)}${reason ? `: ${reason}` : '.'}`,
    );
  }

  private statusOf(item: Document): string {
    return String(item[this.api.statuses?.field ?? 'status']);
  }
}
