// Resolves the names that templates give for things in the cloud. It only reads.
import { type Cloud, type Finder, LookupFailed } from '../../plugin/index.js';
import { type Lookup, MASK, type Report, secret, suggest, UNKNOWN, type Unknown } from '../../template/index.js';
import { safeReason } from '../model/secrets.js';
import type { Tree } from '../model/tree.js';
import type { Catalog } from '../types/catalog.js';

export const nameKey = ({ kind, value }: Lookup): string => `${kind} ${value}`;

/** By id, the names under which things were looked up. Later records win. */
export function namesById(...records: (Readonly<Record<string, string>> | undefined)[]): Map<string, string> {
  const entries = records.flatMap((record) => Object.entries(record ?? {}));
  return new Map(entries.map(([key, id]) => [id, key.slice(key.indexOf(' ') + 1)]));
}

/** By `nameKey`, the ids that a plan has just looked up, and that its apply need not look up again. */
export type PlannedIds = Pick<ReadonlyMap<string, string>, 'get'>;

export class Names {
  private readonly ids = new Map<string, { readonly name: string; readonly id: string }>();
  private readonly found = new Map<string, Promise<string>>();
  private knownIds: Set<string> | undefined;
  /** In a plan: the names of what it would create, which the cloud cannot know yet. */
  readonly expected = new Set<string>();
  /** In a plan: the ids of what it would replace. */
  readonly replaced = new Set<string>();

  constructor(
    private readonly catalog: Catalog,
    private readonly cloud: Cloud | undefined,
    private readonly tree: Tree | undefined,
    private readonly planned?: PlannedIds,
  ) {}

  /** The physical ids of the stack's own resources need no look-up. */
  private get ownIds(): Set<string> {
    this.knownIds ??= new Set(Array.from(this.tree?.instances() ?? [], ({ physicalId }) => physicalId ?? ''));
    return this.knownIds;
  }

  /** A name may come to mean something else if the stack itself makes or replaces a thing of that name. */
  get lastingIds(): PlannedIds {
    const lasting = [...this.ids].filter(([, { name, id }]) => !this.expected.has(name) && !this.ownIds.has(id));
    return new Map(lasting.map(([key, { id }]) => [key, id]));
  }

  addOwnId(physicalId: string): void {
    this.knownIds?.add(physicalId);
  }

  /** The id, or UNKNOWN if there is none yet or a fault was reported. */
  async resolve(lookup: Lookup, report: Report): Promise<string | Unknown> {
    const { kind, value, place } = lookup;
    const finder = this.catalog.finders.get(kind);
    if (!finder) {
      const message = `The constraint "${kind}" is not known.`;
      report({
        severity: this.cloud ? 'error' : 'warning',
        ...place,
        message,
        suggestion: suggest(kind, this.catalog.finders.keys()),
      });
      return UNKNOWN;
    }
    if (!this.cloud) return UNKNOWN;
    if (this.ownIds.has(value)) return value;

    const key = nameKey(lookup);
    const finding = this.found.get(key) ?? this.find(this.cloud, finder, lookup);
    this.found.set(key, finding);
    try {
      const id = await finding;
      // The apply will find the replacement under that name.
      if (this.replaced.has(id) && this.expected.has(value)) return UNKNOWN;
      this.ids.set(key, { name: value, id });
      return id;
    } catch (error) {
      this.found.delete(key);
      if (!(error instanceof LookupFailed)) throw error;
      if (this.expected.has(value)) return UNKNOWN;
      // `safeReason` leaves a very short name alone, but here it is known to be what the message is about.
      const cause = lookup.secret ? safeReason(error.message.replaceAll(value, MASK), secret(value)) : error.message;
      const message = lookup.description ? `${lookup.description} (${cause})` : cause;
      report({ severity: 'error', ...place, message, suggestion: lookup.secret ? undefined : error.suggestion });
      return UNKNOWN;
    }
  }

  private async find(cloud: Cloud, finder: Finder, lookup: Lookup): Promise<string> {
    const { value } = lookup;
    const planned = this.planned?.get(nameKey(lookup));
    if (planned !== undefined) return planned;
    if (!finder.service || (await cloud.hasService(finder.service)))
      return finder.find(cloud, value).catch((error) => this.onlyStaying(error));
    throw new LookupFailed(`"${value}" cannot be looked up: the cloud ${cloud.name} has no ${finder.service} service.`);
  }

  /** While the stack replaces something of its own, the old one and the new have the same name. */
  private onlyStaying(error: unknown): string {
    if (!(error instanceof LookupFailed) || error.matches.length === 0) throw error;
    const outgoing = [...(this.tree?.instances() ?? [])].filter(({ current }) => !current);
    const leaving = new Set(outgoing.map(({ physicalId }) => physicalId));
    const [id, another] = error.matches.filter((each) => !leaving.has(each));
    if (id === undefined || another !== undefined) throw error;
    return id;
  }
}
