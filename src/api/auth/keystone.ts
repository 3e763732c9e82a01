// `--auth keystone`: each caller acts as themselves, in the project of their token.

import type { IncomingHttpHeaders } from 'node:http';
import type { Caller, Role, StackRef } from '../../app/index.js';
import { ROLES, residentOf } from '../../app/index.js';
import { type Credential, DEAD_GRANT, type Home, placementOf } from '../../clouds/clouds.js';
import { type Grants, newestCredential } from '../../clouds/grants.js';
import { isRefusedLogin, type Logins, unlessRefused, type Verified } from '../../clouds/logins.js';
import type { SpentGrants } from '../../clouds/spent-grants.js';
import type { Login } from '../../openstack/index.js';
import { CloudConfigError } from '../../openstack/index.js';
import type { Runtime } from '../../runtime/index.js';
import type { Json } from '../../template/index.js';
import type { Config } from '../config.js';
import { badRequest, forbidden } from '../fault.js';
import { type Authenticator, headerOf, invalidToken, OWN_PROJECT, type Principal } from './principal.js';

const TOKEN_ENDED =
  "The operation ran on its caller's token, which has ended, since Keystone gave the service no lasting credential. Repeat the request to carry on.";

export interface KeystoneParts {
  readonly runtime: Runtime;
  readonly logins: Logins;
  readonly grants: Grants;
  readonly spentGrants: SpentGrants;
  readonly roles: Config['keystone']['roles'];
}

function roleOf(login: Login, names: KeystoneParts['roles']): Role {
  const held = new Set(login.roles?.map(({ name }) => name.toLowerCase()));
  const role = ROLES.findLast((each) => names[each].some((name) => held.has(name.toLowerCase())));
  if (!role) throw forbidden(`This needs one of the roles ${ROLES.flatMap((each) => names[each]).join(', ')}.`);
  // Where Keystone names an admin project, other projects' administrators rule only their own.
  return role === 'admin' && login.is_admin_project === false ? 'member' : role;
}

class KeystonePrincipal implements Principal {
  readonly user: string;
  readonly isProjectAdmin: boolean;
  private readonly held: [id: string, rootId: string][] = [];

  constructor(
    private readonly parts: KeystoneParts,
    private readonly own: Verified,
    private readonly headers: IncomingHttpHeaders,
    readonly projectId: string,
    readonly role: Role,
  ) {
    this.user = own.login.user.name;
    this.isProjectAdmin =
      own.login.roles?.some(({ name }) => [...parts.roles.admin, 'manager'].includes(name)) ?? false;
  }

  /** The admin's own token would make and look for things in the admin's own project, so it never serves for another. */
  async caller(stack?: StackRef): Promise<Caller> {
    const { runtime, logins } = this.parts;
    const projectId = stack?.projectId ?? this.projectId;
    const { token, project, user } = this.own.login;
    const { region, shownRegion, home: place } = await placementOf(this.own.session, await residentOf(runtime, stack));
    const home: Home = { cloud: logins.cloud.name, isSandbox: false, projectId, ...place };
    const about = {
      projectId,
      userId: user.id,
      userName: user.name,
      region: shownRegion,
      home: home as unknown as Json,
    };
    const inRegion = region === undefined ? {} : { region };
    const actingAs = (verified: Verified): Caller => ({
      ...about,
      cloud: verified.session.forRegion(region),
      credential: async (stackId) => ({ ...(await this.lastingCredential(verified, stackId)), ...inRegion }) as Json,
    });
    if (projectId === project.id) return actingAs(this.own);

    const stored = stack && (await newestCredential(runtime, stack.rootId));
    const cloud = stored && (await runtime.clouds.session(stored));
    if (!(cloud && (await unlessRefused(cloud.identity())))) {
      const rescoped = await unlessRefused(logins.logIn({ token, project_id: projectId }));
      if (rescoped) return actingAs(rescoped);
    }
    if (!cloud) throw forbidden(`This needs a role in the project ${projectId}.`);
    // Even a dead one serves for all that needs no cloud.
    return { ...about, cloud, credential: async () => stored as Json };
  }

  private async lastingCredential(caller: Verified, stackId: string): Promise<Credential> {
    const { grants, logins } = this.parts;
    const grant = await grants.hold(caller, stackId).catch((error) => {
      throw isRefusedLogin(error) ? invalidToken() : error;
    });
    if (grant) this.held.push([grant.id, stackId]);
    return (
      grant?.credential ??
      (await this.handedOver(caller.login)) ?? {
        kind: 'config',
        config: { ...logins.configOf({ token: caller.login.token }, TOKEN_ENDED), tokenDocument: caller.tokenDocument },
      }
    );
  }

  private async handedOver({ user, project }: Login): Promise<Credential | undefined> {
    const { logins } = this.parts;
    const id = headerOf(this.headers, 'x-application-credential-id');
    const secret = headerOf(this.headers, 'x-application-credential-secret');
    if (!id && !secret) return undefined;
    const auth = { application_credential_id: id, application_credential_secret: secret };
    const handed = id && secret ? await unlessRefused(logins.logIn(auth)) : undefined;
    if (handed?.login.user.id !== user.id || handed.login.project.id !== project.id)
      throw badRequest(
        "X-Application-Credential-Id and -Secret must be a working credential of the token's user and project.",
      );
    return { kind: 'config', config: logins.configOf(auth, DEAD_GRANT) };
  }

  release(): void {
    for (const [id, rootId] of this.held) this.parts.spentGrants.release(id, rootId);
  }
}

export function keystoneAuthentication(parts: KeystoneParts): Authenticator {
  return async (headers, project) => {
    const token = headerOf(headers, 'x-auth-token');
    if (!/^[!-~]+$/.test(token)) throw invalidToken();
    const own = await parts.logins.verify(token).catch((error) => {
      if (error instanceof CloudConfigError) throw forbidden('The token must be scoped to a project.');
      throw isRefusedLogin(error) ? invalidToken() : error;
    });
    const role = roleOf(own.login, parts.roles);
    const projectId = project === OWN_PROJECT ? own.login.project.id : project;
    if (projectId !== own.login.project.id && role !== 'admin')
      throw forbidden('The project in the URL is not that of the token.');
    return new KeystonePrincipal(parts, own, headers, projectId, role);
  };
}
