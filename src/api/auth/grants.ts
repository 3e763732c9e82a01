// The trusts and application credentials with which operations outlive their callers' tokens.
import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { requestOf } from '../../engine/index.js';
import { CloudError, segment, unlessGone } from '../../openstack/index.js';
import { type Credential, DEAD_GRANT } from '../../runtime/clouds.js';
import type { Runtime } from '../../runtime/index.js';
import { type GrantRow, getOperation, getRoot, getStack } from '../../store/index.js';
import { type Logins, unlessRefused, type Verified } from './logins.js';

/** Only a crash leaves a grant held for this long. */
const HOLD_MS = 10 * 60_000;
const TRUSTS = '/OS-TRUST/trusts';

export interface Trustee {
  readonly credential: Credential;
  readonly userId: string;
}

export interface Grant {
  readonly id: string;
  readonly credential: Credential;
}

export interface GrantOptions {
  /** The service's own user, if it has one that can use a trust. */
  readonly trustee: Trustee | undefined;
  readonly applicationCredentials: boolean;
  onError(error: unknown): void;
}

function idOf(credential: Credential | undefined): string | undefined {
  if (credential?.kind === 'trust') return credential.trustId;
  return credential?.kind === 'config' ? credential.config.auth.application_credential_id : undefined;
}

const credentialsOf = (userId: string): string => `/users/${segment(userId)}/application_credentials`;

const pathOf = ({ id, userId }: GrantRow, { kind }: Credential): string =>
  `${kind === 'trust' ? TRUSTS : credentialsOf(userId)}/${segment(id)}`;

async function unlessDenied<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof CloudError && error.status < 500) return undefined;
    throw error;
  }
}

/** The credential of a stack's newest operation. */
export async function newestCredential({ store }: Runtime, rootId: string): Promise<Credential | undefined> {
  const root = await getRoot(store.db, rootId);
  const operation = root && (await getOperation(store.db, rootId, root.operation));
  return operation && (requestOf(store, operation).credential as Credential);
}

export class Grants {
  private tidying: Promise<void> = Promise.resolve();

  constructor(
    private readonly runtime: Runtime,
    private readonly logins: Logins,
    private readonly options: GrantOptions,
  ) {}

  /** The caller's grant for a stack, old or new, held until `release`. `undefined` where Keystone gives none. */
  async hold(caller: Verified, rootId: string): Promise<Grant | undefined> {
    const { db, cipher } = this.runtime.store;
    const roles = (caller.login.roles ?? []).map(({ id }) => id).sort();
    const about = { rootId, userId: caller.login.user.id, roles: roles.join(' '), heldUntil: Date.now() + HOLD_MS };
    const grant =
      (await this.reusable(caller, about)) ??
      (await this.newTrust(caller, roles)) ??
      (await this.newApplicationCredential(caller, rootId));
    if (!grant) return undefined;
    await db
      .insertInto('grants')
      .values({ ...about, id: grant.id, credential: cipher.seal(JSON.stringify(grant.credential)) })
      .onConflict((conflict) => conflict.column('id').doUpdateSet({ heldUntil: about.heldUntil }))
      .execute();
    return grant;
  }

  private async reusable(
    { session }: Verified,
    wanted: Omit<GrantRow, 'id' | 'credential'>,
  ): Promise<Grant | undefined> {
    const credential = await newestCredential(this.runtime, wanted.rootId);
    const row = (await this.rowsOf(wanted.rootId)).find(({ id }) => id === idOf(credential));
    if (!credential || row?.userId !== wanted.userId || row.roles !== wanted.roles) return undefined;
    if (
      credential.kind === 'trust' &&
      JSON.stringify(credential.trustee) !== JSON.stringify(this.options.trustee?.credential)
    )
      return undefined;
    const found = await unlessDenied(
      session.service('identity').get<{ trust?: { trustee_user_id: string } }>(pathOf(row, credential)),
    );
    const isUsable = found && (!found.trust || found.trust.trustee_user_id === this.options.trustee?.userId);
    return isUsable ? { id: row.id, credential } : undefined;
  }

  private async newTrust({ session, login }: Verified, roles: readonly string[]): Promise<Grant | undefined> {
    const { trustee } = this.options;
    if (!trustee) return undefined;
    const trust = {
      trustor_user_id: login.user.id,
      trustee_user_id: trustee.userId,
      project_id: login.project.id,
      impersonation: true,
      roles: roles.map((id) => ({ id })),
    };
    const made = await unlessDenied(session.service('identity').post<{ trust: { id: string } }>(TRUSTS, { trust }));
    return (
      made && { id: made.trust.id, credential: { kind: 'trust', trustee: trustee.credential, trustId: made.trust.id } }
    );
  }

  private async newApplicationCredential({ session, login }: Verified, rootId: string): Promise<Grant | undefined> {
    // One that was made with a trust's token would outlast the trust.
    if (!this.options.applicationCredentials || login['OS-TRUST:trust']) return undefined;
    const wanted = {
      name: `convect-${randomUUID()}`,
      description: `Lets Convect work on the stack ${rootId}.`,
      // A restricted one could not delete itself.
      unrestricted: true,
    };
    const made = await unlessDenied(
      session
        .service('identity')
        .post<{ application_credential: { id: string; secret: string } }>(credentialsOf(login.user.id), {
          application_credential: wanted,
        }),
    );
    if (!made) return undefined;
    const { id, secret } = made.application_credential;
    const auth = { application_credential_id: id, application_credential_secret: secret };
    return { id, credential: { kind: 'config', config: this.logins.configOf(auth, DEAD_GRANT) } };
  }

  private rowsOf(rootId: string): Promise<GrantRow[]> {
    return this.runtime.store.db.selectFrom('grants').selectAll().where('rootId', '=', rootId).execute();
  }

  /** The request that held it has ended, and may not have started its operation. */
  release(id: string, rootId: string): void {
    this.later(async () => {
      await this.runtime.store.db.updateTable('grants').set({ heldUntil: 0 }).where('id', '=', id).execute();
      await this.tidyNow(rootId);
    });
  }

  /** Deletes, in the background, the grants that a stack no longer needs. */
  tidy(rootId: string): void {
    this.later(() => this.tidyNow(rootId));
  }

  /** Tidies what a crash, or a Keystone that was out of reach, has left. */
  async sweep(): Promise<void> {
    const rows = await this.runtime.store.db.selectFrom('grants').select('rootId').distinct().execute();
    for (const { rootId } of rows) this.tidy(rootId);
  }

  /** Resolves once the work in the background so far is done. */
  settled(): Promise<void> {
    return this.tidying;
  }

  private later(work: () => Promise<void>): void {
    this.tidying = this.tidying.then(() => nextTurn().then(work)).catch(this.options.onError);
  }

  private async tidyNow(rootId: string): Promise<void> {
    const rows = await this.rowsOf(rootId);
    const stack = await getStack(this.runtime.store.db, rootId);
    // An operation that was superseded may still have calls in flight.
    if (stack?.status === 'IN_PROGRESS') return;
    const kept = stack?.deletedAt === null ? idOf(await newestCredential(this.runtime, rootId)) : undefined;
    for (const row of rows) if (row.id !== kept && row.heldUntil < Date.now()) await this.revoke(row);
  }

  private async revoke(row: GrantRow): Promise<void> {
    const { clouds, store } = this.runtime;
    const credential: Credential = JSON.parse(store.cipher.open(row.credential));
    // A grant deletes itself. If it no longer works, the service's user may be allowed to.
    for (const deleter of [credential, ...(credential.kind === 'trust' ? [credential.trustee] : [])]) {
      const identity = (await clouds.session(deleter)).service('identity');
      const deletion = unlessGone(identity.delete(pathOf(row, credential))).then(() => true);
      if (await unlessRefused(unlessDenied(deletion))) break;
    }
    await store.db.deleteFrom('grants').where('id', '=', row.id).execute();
  }
}
