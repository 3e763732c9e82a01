// The console on the state folder, for the one user who was told its secret.

import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { homeOf } from '../../app/index.js';
import { SANDBOX } from '../../clouds/clouds.js';
import { type Access, localAccess, type Runtime } from '../../runtime/index.js';
import type { Address } from '../address.js';
import type { Authentication } from '../auth/index.js';
import { checkIsOwnSite, isLoopback } from '../auth/none.js';
import type { Principal } from '../auth/principal.js';
import { headerOf, invalidToken } from '../auth/principal.js';
import { configOf } from '../config.js';
import { boundAddress, drain, listen, outsideUrl } from '../listening.js';
import { createLog } from '../log.js';
import { Metrics } from '../metrics.js';
import { serviceOf } from '../route.js';
import { buildServer } from '../server.js';

export interface LocalConsole extends AsyncDisposable {
  /** Its fragment, which a browser never sends, holds the secret. */
  readonly url: string;
}

/** New stacks go to the chosen cloud, and each of the others is reached on its own. */
function onEveryCloud(runtime: Runtime, cloud: string | undefined): Access {
  return {
    projectId: undefined,
    role: 'admin',
    async caller(stack) {
      const home = stack && (await homeOf(runtime, stack));
      return localAccess(runtime, home ? (home.isSandbox ? SANDBOX : home.cloud) : cloud).caller(stack);
    },
  };
}

function knowing(secret: string, access: Access): Authentication {
  const principal: Principal = { projectId: 'local', role: 'admin', caller: access.caller, access };
  const digest = hash('sha256', secret, 'buffer');
  return {
    kind: 'token',
    async authenticate(headers) {
      checkIsOwnSite(headers, 'For the console');
      if (!timingSafeEqual(hash('sha256', headerOf(headers, 'x-auth-token'), 'buffer'), digest)) throw invalidToken();
      return principal;
    },
  };
}

export async function startLocalConsole(runtime: Runtime, address: Address, cloud?: string): Promise<LocalConsole> {
  if (!isLoopback(address.host))
    throw new Error(`The console listens on loopback only, not on ${address.host}. "convect serve" can serve others.`);
  const secret = randomBytes(32).toString('base64url');
  const service = serviceOf(runtime, configOf({}));
  const authentication = knowing(secret, onEveryCloud(runtime, cloud));
  const server = buildServer({ service, authentication, metrics: new Metrics(), log: createLog('error') }, 'console');
  await listen(server, address);
  return {
    url: `${outsideUrl(boundAddress(server, address))}/console/#secret=${secret}`,
    [Symbol.asyncDispose]: () => drain(server),
  };
}
