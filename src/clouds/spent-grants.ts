// Deletes the trusts and application credentials that stacks no longer need.

import { setImmediate as nextTurn } from 'node:timers/promises';
import { unlessGone } from '../openstack/index.js';
import type { GrantRecord } from '../store/index.js';
import type { Credential } from './clouds.js';
import type { GrantParts } from './grants.js';
import { idOf, newestCredential, pathOf, unlessDenied } from './grants.js';
import { unlessRefused } from './logins.js';

export class SpentGrants {
  private tidying: Promise<void> = Promise.resolve();

  constructor(
    private readonly runtime: GrantParts,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** The request that held it has ended, and may not have started its operation. */
  release(id: string, rootId: string): void {
    this.later(async () => {
      await this.runtime.store.grants.release(id);
      await this.tidyNow(rootId);
    });
  }

  /** Deletes, in the background, the grants that a stack no longer needs. */
  tidy(rootId: string): void {
    this.later(() => this.tidyNow(rootId));
  }

  /** Tidies what a crash, or a Keystone that was out of reach, has left. */
  async sweep(): Promise<void> {
    for (const rootId of await this.runtime.store.grants.rootIds()) this.tidy(rootId);
  }

  /** Resolves once the work in the background so far is done. */
  settled(): Promise<void> {
    return this.tidying;
  }

  private later(work: () => Promise<void>): void {
    this.tidying = this.tidying.then(() => nextTurn().then(work)).catch(this.onError);
  }

  private async tidyNow(rootId: string): Promise<void> {
    const rows = await this.runtime.store.grants.of(rootId);
    const stack = await this.runtime.store.tree(rootId).stacks.get(rootId);
    // An operation that was superseded may still have calls in flight.
    if (stack?.status === 'IN_PROGRESS') return;
    const kept = stack?.deletedAt === null ? idOf(await newestCredential(this.runtime, rootId)) : undefined;
    for (const row of rows) if (row.id !== kept && row.heldUntil < Date.now()) await this.revoke(row);
  }

  private async revoke(row: GrantRecord): Promise<void> {
    const { clouds, store } = this.runtime;
    const credential = row.credential as Credential;
    // A grant deletes itself. If it no longer works, the service's user may be allowed to.
    for (const deleter of [credential, ...(credential.kind === 'trust' ? [credential.trustee] : [])]) {
      const identity = (await clouds.session(deleter)).service('identity');
      const deletion = unlessGone(identity.delete(pathOf(row, credential))).then(() => true);
      if (await unlessRefused(unlessDenied(deletion))) break;
    }
    await store.grants.delete(row.id);
  }
}
