// The ways to log in: what each needs, and what Keystone is sent for it.
import type { Document } from '../cloud.js';
import { type Auth, type CloudConfig, CloudConfigError } from '../config.js';

/** Each inner list holds settings of which one must be given. */
type Needs = readonly (readonly string[])[];

const USER = ['username', 'user_id'];
const FEDERATION = [['identity_provider'], ['protocol']];
const PROVIDER = [...FEDERATION, ['client_id'], ['discovery_endpoint', 'access_token_endpoint']];

const NEEDS: ReadonlyMap<string, Needs> = new Map<string, Needs>([
  ['password', [USER, ['password']]],
  ['totp', [USER, ['passcode']]],
  ['token', [['token']]],
  [
    'applicationcredential',
    [['application_credential_id', 'application_credential_name'], ['application_credential_secret']],
  ],
  ['oidcpassword', [...PROVIDER, ['username'], ['password']]],
  ['oidcclientcredentials', [...PROVIDER, ['client_secret']]],
  ['oidcauthcode', [...PROVIDER, ['code']]],
  ['oidcdeviceauthz', PROVIDER],
  ['oidcaccesstoken', [...FEDERATION, ['access_token']]],
]);

const methodNamed = (authType: string): string => authType.trim().replace(/^v3/, '');

/** One method, or each factor of a `v3multifactor` login. */
export function methodsOf({ name, auth, auth_type }: CloudConfig): string[] {
  if (!auth_type) {
    if (auth.application_credential_secret) return ['applicationcredential'];
    return [auth.token && !auth.password ? 'token' : 'password'];
  }
  const isMultifactor = methodNamed(auth_type) === 'multifactor';
  if (isMultifactor && !auth.auth_methods) throw missingSetting(name, ['auth_methods']);
  const given = isMultifactor ? String(auth.auth_methods).split(',') : [auth_type];
  const unknown = given.find((each) => !NEEDS.has(methodNamed(each)) || (isMultifactor && isOpenId(methodNamed(each))));
  if (unknown === undefined) return given.map(methodNamed);
  throw new CloudConfigError(
    `The cloud "${name}" has the auth_type "${unknown}", which Convect cannot use.`,
    `Use one of ${[...NEEDS.keys(), 'multifactor'].map((each) => `v3${each}`).join(', ')}. \`openstack token issue\` gives a token for any other login.`,
  );
}

export const isOpenId = (method: string): boolean => method.startsWith('oidc');

export const needsOf = (methods: readonly string[]): Needs => methods.flatMap((method) => NEEDS.get(method) ?? []);

export function missingSetting(cloud: string, choices: readonly string[]): CloudConfigError {
  return new CloudConfigError(
    `The cloud "${cloud}" has no ${choices.join(' or ')}.`,
    `Set auth.${choices[0]} in clouds.yaml or secure.yaml, or OS_${choices[0]?.toUpperCase()}.`,
  );
}

function domainIn(auth: Auth, ...prefixes: string[]): Document | undefined {
  for (const prefix of prefixes) {
    if (auth[`${prefix}_id`]) return { id: auth[`${prefix}_id`] };
    if (auth[`${prefix}_name`]) return { name: auth[`${prefix}_name`] };
  }
  return undefined;
}

const domainOf = (auth: Auth, owner: 'user' | 'project'): Document =>
  domainIn(auth, `${owner}_domain`, 'domain', 'default_domain') ?? { id: auth.default_domain ?? 'default' };

const userOf = (auth: Auth): Document =>
  auth.user_id ? { id: auth.user_id } : { name: auth.username, domain: domainOf(auth, 'user') };

export function scopeOf(auth: Auth): Document | undefined {
  if (auth.trust_id) return { 'OS-TRUST:trust': { id: auth.trust_id } };
  if (auth.project_id) return { project: { id: auth.project_id } };
  if (auth.project_name) return { project: { name: auth.project_name, domain: domainOf(auth, 'project') } };
  if (auth.system_scope) return { system: { [auth.system_scope]: true } };
  const domain = domainIn(auth, 'domain');
  return domain && { domain };
}

function proofOf(method: string, auth: Auth): [name: string, proof: Document] {
  if (method === 'password') return [method, { user: { ...userOf(auth), password: auth.password } }];
  if (method === 'totp') return [method, { user: { ...userOf(auth), passcode: auth.passcode } }];
  if (method === 'token') return [method, { id: auth.token }];
  const {
    application_credential_id: id,
    application_credential_name: name,
    application_credential_secret: secret,
  } = auth;
  return ['application_credential', id ? { id, secret } : { name, user: userOf(auth), secret }];
}

/** The member `auth` of a request for a token. An application credential has its own scope. */
export function tokenRequest(methods: readonly string[], auth: Auth): Document {
  const proofs = Object.fromEntries(methods.map((method) => proofOf(method, auth)));
  return {
    identity: { methods: Object.keys(proofs), ...proofs },
    scope: methods.includes('applicationcredential') ? undefined : scopeOf(auth),
  };
}
