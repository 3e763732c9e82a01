// Who is calling.
import type { IncomingHttpHeaders } from 'node:http';
import type { Caller } from '../engine/index.js';
import type { Credential } from '../runtime/clouds.js';
import type { Runtime } from '../runtime/index.js';

/** Each role may do all that the ones before it may. */
export const ROLES = ['reader', 'member', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** In a URL, the project of whoever is calling. */
export const OWN_PROJECT = '-';

export interface Principal {
  readonly projectId: string;
  readonly role: Role;
  /** It may log in to the cloud, so routes that only read the store do not ask for it. */
  caller(): Promise<Caller>;
}

/** Throws a fault if the request is not let in. `project` is the one in the URL. */
export type Authenticator = (headers: IncomingHttpHeaders, project: string) => Promise<Principal>;

/** Lets everyone in, as the administrator of the project that they name. All act through one cloud account. */
export function noAuthentication(runtime: Runtime, credential: Credential): Authenticator {
  return async (_headers, project) => {
    const projectId = project === OWN_PROJECT ? 'demo' : project;
    return {
      projectId,
      role: 'admin',
      caller: async () => ({ ...(await runtime.clouds.caller(credential)), projectId }),
    };
  };
}
