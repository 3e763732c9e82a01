import type { Credential } from '../../runtime/clouds.js';
import type { Runtime } from '../../runtime/index.js';
import { forbidden } from '../fault.js';
import { type Authenticator, OWN_PROJECT } from './principal.js';

export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|::1|\[::1\])$/i.test(host);

/** Lets everyone on this machine in, as the administrator of the project that they name. All act through one cloud account. */
export function noAuthentication(runtime: Runtime, account: Credential, publicUrl?: string): Authenticator {
  const publicHost = publicUrl && new URL(publicUrl).host;
  return async ({ host = '', origin }, project) => {
    // A web page can reach loopback too: by a name of its own that leads there, or by posting a form.
    if (!isLoopback(host.replace(/:\d+$/, '')) && host !== publicHost)
      throw forbidden('With --auth none, the Host header must be a loopback address or that of --public-url.');
    if (origin !== undefined && origin.replace(/^https?:\/\//, '') !== host)
      throw forbidden("With --auth none, requests from another site's pages are refused.");
    const projectId = project === OWN_PROJECT ? 'demo' : project;
    return { projectId, role: 'admin', caller: async () => ({ ...(await runtime.clouds.caller(account)), projectId }) };
  };
}
