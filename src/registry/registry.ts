// The published templates that someone can see.

import { type Caller, Refusal } from '../engine/index.js';
import type { StackInput } from '../loader/input.js';
import type { PublishedRecord, Store } from '../store/index.js';
import { suggest } from '../template/index.js';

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
  /** In a stack's copy: its name means another template, of a narrower scope. */
  readonly isShadowed?: boolean;
  input(): StackInput;
}

export const ownerOf = ({ userId, projectId }: Viewer, scope: PublishScope): string =>
  ({ private: userId, project: projectId, public: '' })[scope];

export const originOf = ({ name, scope }: Published): string => `the published template "${name}" (${scope})`;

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
