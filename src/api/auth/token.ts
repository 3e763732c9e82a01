import { hash, timingSafeEqual } from 'node:crypto';
import { residentOf } from '../../app/index.js';
import type { Credential } from '../../clouds/clouds.js';
import type { Runtime } from '../../runtime/index.js';
import type { NamedToken } from '../config.js';
import { forbidden } from '../fault.js';
import { type Authenticator, headerOf, invalidToken, OWN_PROJECT } from './principal.js';

/** Digests have one length, so comparing them tells nothing of a token's. */
const digestOf = (token: string): Buffer => hash('sha256', token, 'buffer');

/** A team with one cloud account: each member has a token, and all work in that account's project. */
export async function tokenAuthentication(
  runtime: Runtime,
  account: Credential,
  tokens: readonly NamedToken[],
): Promise<Authenticator> {
  if (tokens.length === 0) throw new Error('--auth token needs "tokens" in the configuration file, or CONVECT_TOKEN.');
  const known = tokens.map(({ token, ...holder }) => ({ ...holder, digest: digestOf(token) }));
  const { projectId } = await runtime.clouds.caller(account);
  const spellings = [OWN_PROJECT, projectId, (await runtime.clouds.configOf(account)).auth.project_name];

  return async (headers, project) => {
    const given = digestOf(headerOf(headers, 'x-auth-token'));
    const [holder] = known.filter(({ digest }) => timingSafeEqual(digest, given));
    if (!holder) throw invalidToken();
    if (!spellings.includes(project)) throw forbidden(`This service has only the project ${projectId}.`);
    const { name, role } = holder;
    return {
      projectId,
      role,
      user: name,
      caller: async (stack) => ({
        ...(await runtime.clouds.caller(account, await residentOf(runtime, stack))),
        userId: `token ${name}`,
        userName: name,
      }),
    };
  };
}
