// The trusts and application credentials with which operations outlive their callers' tokens.

import { randomUUID } from 'node:crypto';
import { requestOf } from '../engine/index.js';
import { CloudError, segment } from '../openstack/index.js';
import type { GrantRecord, Store } from '../store/index.js';
import type { Clouds } from './clouds.js';
import { type Credential, DEAD_GRANT } from './clouds.js';
import type { Logins, Verified } from './logins.js';

/** Only a crash leaves a grant held for this long. */
const HOLD_MS = 10 * 60_000;
const TRUSTS = '/OS-TRUST/trusts';

/** Where grants are kept, and the sessions in which they are used. */
export interface GrantParts {
  readonly store: Store;
  readonly clouds: Clouds;
}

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
}

export function idOf(credential: Credential | undefined): string | undefined {
  if (credential?.kind === 'trust') return credential.trustId;
  return credential?.kind === 'config' ? credential.config.auth.application_credential_id : undefined;
}

const credentialsOf = (userId: string): string => `/users/${segment(userId)}/application_credentials`;

export const pathOf = ({ id, userId }: GrantRecord, { kind }: Credential): string =>
  `${kind === 'trust' ? TRUSTS : credentialsOf(userId)}/${segment(id)}`;

export async function unlessDenied<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof CloudError && error.status < 500) return undefined;
    throw error;
  }
}

/** The credential of a stack's newest operation. */
export async function newestCredential({ store }: GrantParts, rootId: string): Promise<Credential | undefined> {
  const operation = await store.tree(rootId).newestOperation();
  return operation && (requestOf(operation).credential as Credential);
}

export class Grants {
  constructor(
    private readonly runtime: GrantParts,
    private readonly logins: Logins,
    private readonly options: GrantOptions,
  ) {}

  /** The caller's grant for a stack, old or new, held until `release`. `undefined` where Keystone gives none. */
  async hold(caller: Verified, rootId: string): Promise<Grant | undefined> {
    const roles = (caller.login.roles ?? []).map(({ id }) => id).sort();
    const about = { rootId, userId: caller.login.user.id, roles: roles.join(' '), heldUntil: Date.now() + HOLD_MS };
    const grant =
      (await this.reusable(caller, about)) ??
      (await this.newTrust(caller, roles)) ??
      (await this.newApplicationCredential(caller, rootId));
    if (!grant) return undefined;
    await this.runtime.store.grants.hold({ ...about, ...grant });
    return grant;
  }

  private async reusable(
    { session }: Verified,
    wanted: Omit<GrantRecord, 'id' | 'credential'>,
  ): Promise<Grant | undefined> {
    const credential = await newestCredential(this.runtime, wanted.rootId);
    const row = (await this.runtime.store.grants.of(wanted.rootId)).find(({ id }) => id === idOf(credential));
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
}
