import type { IncomingHttpHeaders } from 'node:http';
import { residentOf } from '../../app/index.js';
import type { Credential } from '../../clouds/clouds.js';
import type { Runtime } from '../../runtime/index.js';
import { forbidden } from '../fault.js';
import { type Authenticator, OWN_PROJECT } from './principal.js';

export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|::1|\[::1\])$/i.test(host);

/** A web page can reach loopback too: by a name of its own that leads there, or by a form, link or image. */
export function checkIsOwnSite(headers: IncomingHttpHeaders, when: string, publicHost?: string): void {
  // A GET carries no Origin. `none` is an address that the user opened.
  const { host = '', origin, 'sec-fetch-site': site = 'none' } = headers;
  const isOwnPage = site === 'none' || site === 'same-origin';
  if (!isLoopback(host.replace(/:\d+$/, '')) && host !== publicHost)
    throw forbidden(`${when}, the Host header must be a loopback address or that of --public-url.`);
  if (!isOwnPage || (origin !== undefined && origin.replace(/^https?:\/\//, '') !== host))
    throw forbidden(`${when}, requests from another site's pages are refused.`);
}

/** Lets everyone on this machine in, as the administrator of the project that they name. All act through one cloud account. */
export function noAuthentication(runtime: Runtime, account: Credential, publicUrl?: string): Authenticator {
  const publicHost = publicUrl && new URL(publicUrl).host;
  return async (headers, project) => {
    checkIsOwnSite(headers, 'With --auth none', publicHost);
    const projectId = project === OWN_PROJECT ? 'demo' : project;
    return {
      projectId,
      role: 'admin',
      caller: async (stack) => ({
        ...(await runtime.clouds.caller(account, await residentOf(runtime, stack))),
        projectId,
      }),
    };
  };
}
