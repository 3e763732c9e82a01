// The published templates that someone can see, and how a goal pins those that it may use.

import { type Caller, type Goal, isPinnedFile, PINNED_PREFIX, type PinnedProvider, Refusal } from '../engine/index.js';
import { bundleOf, type StackInput } from '../loader/input.js';
import type { PublishedRecord, Store } from '../store/index.js';
import { type Bundle, encodeValue, suggest } from '../template/index.js';
import { pinShipped } from './shipped.js';

/** In the order in which they win. */
export const SCOPES = ['private', 'project', 'public'] as const;
export type PublishScope = (typeof SCOPES)[number];

export type Viewer = Pick<Caller, 'userId' | 'projectId'>;

export interface Published {
  readonly name: string;
  readonly type: string;
  readonly scope: PublishScope;
  /** The default for its type within its scope. */
  readonly isDefault: boolean;
  /** Absent for one that the operator's configuration lists. */
  readonly publisher?: string;
  input(): StackInput;
}

export const ownerOf = ({ userId, projectId }: Viewer, scope: PublishScope): string =>
  ({ private: userId, project: projectId, public: '' })[scope];

export const originOf = ({ name, scope }: Published): string => `the published template "${name}" (${scope})`;

/** Adds a published template's files under a folder of its own, with links so that its names still mean its own files. */
function pinFiles(
  published: Published,
  files: Map<string, string>,
  links: Map<string, ReadonlyMap<string, string>>,
): string {
  const own = bundleOf(published.input());
  const pinned = (name: string): string => `${PINNED_PREFIX}${published.scope}/${published.name}/${name}`;
  for (const [file, text] of own.files) {
    const named = [...own.files.keys()].filter((name) => text.includes(name)).map((name) => [name, name] as const);
    files.set(pinned(file), text);
    links.set(
      pinned(file),
      new Map([...named, ...(own.links?.get(file) ?? [])].map(([written, name]) => [written, pinned(name)])),
    );
  }
  return pinned(own.template);
}

export class Registry {
  /** Public templates from the operator's configuration. */
  configured: readonly Published[] = [];

  constructor(private readonly store: Store) {}

  private fromRow({ name, type, scope, isDefault, publisher, content }: PublishedRecord): Published {
    return {
      name,
      type,
      scope: scope as PublishScope,
      isDefault,
      publisher,
      input: () => content() as StackInput,
    };
  }

  /** Those that win come first. */
  async visibleTo(viewer: Viewer): Promise<Published[]> {
    const rows = await this.store.published.list(SCOPES.map((scope) => ({ scope, owner: ownerOf(viewer, scope) })));
    const all = [...rows.map((row) => this.fromRow(row)), ...this.configured];
    return SCOPES.flatMap((scope) => all.filter((each) => each.scope === scope));
  }
}

export function requirePublished(visible: readonly Published[], name: string, scope?: PublishScope): Published {
  const found = visible.find((each) => each.name === name && (scope === undefined || each.scope === scope));
  if (found) return found;
  throw new Refusal(
    'not-found',
    `No template named "${name}" is published${scope ? ` in the scope ${scope}` : ''}. ${
      suggest(
        name,
        visible.map((each) => each.name),
      ) ?? ''
    }`.trim(),
  );
}

/** The goal with the published templates that it may resolve to, as they are now. `kept` are names chosen earlier. */
export function pinned(goal: Goal, visible: readonly Published[], kept: readonly string[] = []): Goal {
  const asked = (goal.use ?? []).map((name) => requirePublished(visible, name));
  const stillChosen = kept
    .flatMap((name) => visible.find((each) => each.name === name) ?? [])
    .filter(({ type }) => !asked.some((each) => each.type === type));
  const chosen = [...asked.toReversed(), ...stillChosen];
  const inForce = new Set([...chosen, ...visible.filter(({ isDefault }) => isDefault)]);

  const files = new Map([...goal.bundle.files].filter(([name]) => !isPinnedFile(name)));
  const links = new Map([...(goal.bundle.links ?? [])].filter(([name]) => !isPinnedFile(name)));
  const providers: PinnedProvider[] = [];
  const waiting = new Set([...inForce, ...visible]);
  // What is in force may stand for a type that no file spells out, such as one that a wildcard maps to.
  const isNeeded = (each: Published): boolean =>
    inForce.has(each) || [...files.values()].some((text) => text.includes(each.name));
  for (let next = [...waiting].find(isNeeded); next; next = [...waiting].find(isNeeded)) {
    waiting.delete(next);
    const isNamed = visible.find(({ name }) => name === next.name) === next;
    providers.push({
      name: isNamed ? next.name : '',
      type: next.type,
      file: pinFiles(next, files, links),
      origin: originOf(next),
      inForce: inForce.has(next),
    });
  }
  providers.push(...pinShipped(files, links, encodeValue(goal.parameters)));
  const bundle: Bundle = { ...goal.bundle, files, links };
  const some = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);
  return { ...goal, bundle, providers: some(providers), use: some(chosen.map(({ name }) => name)) };
}
