// Sets up the kind of authentication that the configuration asks for.
import type { Logger } from 'pino';
import type { Credential, Variables } from '../../clouds/clouds.js';
import { Grants } from '../../clouds/grants.js';
import { Logins } from '../../clouds/logins.js';
import type { SpentGrants } from '../../clouds/spent-grants.js';
import { type CloudConfig, methodsOf } from '../../openstack/index.js';
import type { Runtime } from '../../runtime/index.js';
import type { QueryRequest, Signature } from '../cfn/signature.js';
import type { Config, NamedToken } from '../config.js';
import { tokenFromKeystone } from './ec2.js';
import { keystoneAuthentication } from './keystone.js';
import { isLoopback, noAuthentication } from './none.js';
import type { Authenticator } from './principal.js';
import { tokenAuthentication } from './token.js';

export interface Authentication {
  readonly kind: NonNullable<Config['auth']>;
  readonly authenticate: Authenticator;
  /** For the header WWW-Authenticate. */
  readonly challenge?: string;
  /** For the query API: the token of the user whose key made a signature, if it is valid. */
  tokenFor?(request: QueryRequest, signature: Signature): Promise<string | undefined>;
  close?(): Promise<void>;
}

interface Setting {
  readonly runtime: Runtime;
  readonly config: Config;
  readonly log: Logger;
  readonly spentGrants: SpentGrants;
  readonly env: Variables;
  /** Where the service listens. */
  readonly host: string;
}

async function withKeystone(
  { runtime, config, log, spentGrants }: Setting,
  account: Credential | undefined,
): Promise<Authentication> {
  const { auth_url, cache_seconds, roles, application_credentials: applicationCredentials } = config.keystone;
  if (!account && !auth_url)
    throw new Error('--auth keystone needs a Keystone. Give --cloud, or set OS_AUTH_URL or keystone.auth_url.');
  const cloud: CloudConfig = account ? await runtime.clouds.configOf(account) : { name: 'keystone', auth: {} };
  // Keystone lets no other kind of login use a trust.
  const trustee =
    account && cloud.auth.password && methodsOf(cloud).join() === 'password'
      ? { credential: account, userId: (await runtime.clouds.caller(account)).userId }
      : undefined;
  if (!trustee) log.info('The service has no user with a password, so it uses no trusts.');
  const logins = new Logins(auth_url ? { ...cloud, auth: { auth_url } } : cloud, cache_seconds);
  const grants = new Grants(runtime, logins, { trustee, applicationCredentials });
  return {
    kind: 'keystone',
    authenticate: keystoneAuthentication({ runtime, logins, grants, spentGrants, roles }),
    challenge: `Keystone uri="${logins.cloud.auth.auth_url}"`,
    tokenFor:
      account && (async (...signed) => tokenFromKeystone(await runtime.clouds.session(account), logins, ...signed)),
    close: () => logins.close(),
  };
}

export async function startAuthentication(setting: Setting): Promise<Authentication> {
  const { runtime, config, log, env, host } = setting;
  const configured = runtime.clouds.configured(config.cloud);
  const fromVariable: NamedToken[] = env.CONVECT_TOKEN
    ? [{ name: 'admin', role: 'admin', token: env.CONVECT_TOKEN }]
    : [];
  const tokens = [...config.tokens, ...fromVariable];
  const hasKeystone = configured?.kind === 'named' || config.keystone.auth_url !== undefined;
  const kind = config.auth ?? (tokens.length > 0 ? 'token' : hasKeystone ? 'keystone' : 'none');
  if (kind === 'none' && !isLoopback(host))
    throw new Error(`--auth none listens on loopback only, not on ${host}. Give --auth keystone or --auth token.`);
  const account = configured ?? { kind: 'sandbox' };
  if ((kind === 'keystone' ? configured : account)?.kind === 'sandbox')
    log.warn('Using the sandbox, a simulated cloud.');
  if (kind === 'keystone') return withKeystone(setting, configured);
  const tokenFor: Authentication['tokenFor'] = async (_request, { keyId, isMadeWith }) =>
    tokens.find(({ name, token }) => name === keyId && isMadeWith(token))?.token;
  if (kind === 'token') return { kind, authenticate: await tokenAuthentication(runtime, account, tokens), tokenFor };
  await runtime.clouds.caller(account);
  return { kind, authenticate: noAuthentication(runtime, account, config.public_url) };
}
