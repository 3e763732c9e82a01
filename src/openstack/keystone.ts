// Logs in, and keeps the token fresh.
import type { CatalogEntry } from './catalog.js';
import { CloudUnavailable, type Document, type Reply } from './cloud.js';
import { type CloudConfig, CloudConfigError } from './config.js';
import { jsonOf, reasonOf } from './fault.js';
import { Throttle } from './throttle.js';
import type { Transport } from './transport.js';

interface Named {
  readonly id: string;
  readonly name: string;
}

interface TokenBody {
  readonly expires_at?: string;
  readonly issued_at?: string;
  readonly user: Named;
  readonly project?: Named;
  readonly roles?: readonly Named[];
  readonly catalog?: readonly CatalogEntry[];
  readonly is_admin_project?: boolean;
  readonly 'OS-TRUST:trust'?: { readonly id: string };
}

export interface Login extends TokenBody {
  readonly token: string;
  readonly project: Named;
  /** When to log in again, by our clock. */
  readonly renewAt: number;
}

type Auth = CloudConfig['auth'];

const RENEWAL_MARGIN_MS = 120_000;

function domainOf(auth: Auth, owner: 'user' | 'project'): Document {
  for (const prefix of [`${owner}_domain`, 'domain', 'default_domain']) {
    if (auth[`${prefix}_id`]) return { id: auth[`${prefix}_id`] };
    if (auth[`${prefix}_name`]) return { name: auth[`${prefix}_name`] };
  }
  return { id: auth.default_domain ?? 'default' };
}

function userOf(auth: Auth): Document {
  return auth.user_id ? { id: auth.user_id } : { name: auth.username, domain: domainOf(auth, 'user') };
}

function scopeOf(auth: Auth): Document | undefined {
  if (auth.trust_id) return { 'OS-TRUST:trust': { id: auth.trust_id } };
  if (auth.project_id) return { project: { id: auth.project_id } };
  return auth.project_name ? { project: { name: auth.project_name, domain: domainOf(auth, 'project') } } : undefined;
}

function methodOf({ auth, auth_type }: CloudConfig): string {
  if (auth_type) return auth_type.replace(/^v3/, '');
  if (auth.application_credential_secret) return 'applicationcredential';
  return auth.token && !auth.password ? 'token' : 'password';
}

function credentialsOf(config: CloudConfig): Document {
  const { auth, name } = config;
  const need = (...choices: string[]): void => {
    if (choices.some((choice) => auth[choice])) return;
    throw new CloudConfigError(
      `The cloud "${name}" has no ${choices.join(' or ')}.`,
      `Set auth.${choices[0]} in clouds.yaml or secure.yaml, or OS_${choices[0]?.toUpperCase()}.`,
    );
  };
  switch (methodOf(config)) {
    case 'password': {
      need('username', 'user_id');
      need('password');
      const password = { user: { ...userOf(auth), password: auth.password } };
      return { identity: { methods: ['password'], password }, scope: scopeOf(auth) };
    }
    case 'token':
      need('token');
      return { identity: { methods: ['token'], token: { id: auth.token } }, scope: scopeOf(auth) };
    case 'applicationcredential': {
      need('application_credential_id', 'application_credential_name');
      need('application_credential_secret');
      const { application_credential_id: id, application_credential_secret: secret } = auth;
      const credential = id ? { id, secret } : { name: auth.application_credential_name, user: userOf(auth), secret };
      return { identity: { methods: ['application_credential'], application_credential: credential } };
    }
    default:
      throw new CloudConfigError(
        `The cloud "${name}" has the auth_type "${config.auth_type}", which Convect cannot use.`,
        'Use password, v3applicationcredential or token. `openstack token issue` gives a token for any other login.',
      );
  }
}

/** Measured from the token's own times, so that a clock that is off does no harm. */
function renewalTime({ issued_at = '', expires_at = '' }: TokenBody): number {
  const life = Date.parse(expires_at) - (Date.parse(issued_at) || Date.now());
  return life > 0 ? Date.now() + life - Math.min(RENEWAL_MARGIN_MS, life / 4) : Number.POSITIVE_INFINITY;
}

export class Keystone {
  /** The root of its v3 API. */
  readonly url: string;
  private readonly peer: string;
  private readonly throttle = new Throttle();
  private current: Login | undefined;
  private pending: Promise<Login> | undefined;

  constructor(
    private readonly config: CloudConfig,
    private readonly transport: Transport,
  ) {
    const given = config.auth.auth_url ?? '';
    if (!/^https?:\/\//i.test(given) || !URL.canParse(given)) {
      throw new CloudConfigError(`The auth_url of the cloud "${config.name}" is not an http or https URL.`);
    }
    this.url = `${given.replace(/(\/v(2\.0|3(\.\d+)?))?\/*$/, '')}/v3`;
    this.peer = `The identity service of the cloud "${config.name}"`;
  }

  /** Calls at the same time share one login. */
  async login(): Promise<Login> {
    if (this.current && Date.now() < this.current.renewAt) return this.current;
    this.pending ??= this.authenticate().finally(() => {
      this.pending = undefined;
    });
    return this.pending;
  }

  /** Forgets a login that a service has refused, unless a newer one has taken its place. */
  discard(login: Login): void {
    if (this.current === login) this.current = undefined;
  }

  private async authenticate(): Promise<Login> {
    const credentials = credentialsOf(this.config);
    const { token, body } = (await this.givenToken()) ?? (await this.newToken(credentials));
    if (!body.project) {
      throw new CloudConfigError(
        `The login to the cloud "${this.config.name}" is for no project.`,
        'Set auth.project_name or auth.project_id.',
      );
    }
    this.current = { ...body, project: body.project, token, renewAt: renewalTime(body) };
    return this.current;
  }

  /** A token serves as it is unless it is for another scope: Keystone will not exchange every kind of token. */
  private async givenToken(): Promise<{ token: string; body: TokenBody } | undefined> {
    const { token, trust_id, project_id, project_name, project_domain_id, project_domain_name } = this.config.auth;
    if (methodOf(this.config) !== 'token' || !token || trust_id) return undefined;
    if (this.config.tokenDocument) return { token, body: this.config.tokenDocument as TokenBody };
    if (this.config.issued) return { token, body: this.config.issued as TokenBody };
    const { body } = await this.ask('GET', { 'x-auth-token': token, 'x-subject-token': token });
    const project: (Named & { domain?: Named }) | undefined = body.project;
    const wanted = project_id
      ? [[project_id, project?.id]]
      : [
          [project_name, project?.name],
          [project_domain_id, project?.domain?.id],
          [project_domain_name, project?.domain?.name],
        ];
    return wanted.every(([asked, actual]) => !asked || asked === actual) ? { token, body } : undefined;
  }

  private async newToken(auth: Document): Promise<{ token: string; body: TokenBody }> {
    const { reply, body } = await this.ask('POST', { 'content-type': 'application/json' }, JSON.stringify({ auth }));
    const token = reply.headers['x-subject-token'];
    if (!token) throw new CloudUnavailable(`${this.peer} gave no token.`);
    return { token, body };
  }

  private async ask(
    method: 'GET' | 'POST',
    headers: Record<string, string>,
    content?: string,
  ): Promise<{ reply: Reply; body: TokenBody }> {
    const call = { method, url: `${this.url}/auth/tokens`, headers, body: content, repeatable: true };
    const reply = await this.transport.send(this.peer, call, this.throttle);
    if (reply.status >= 300) {
      const { password, token, application_credential_secret } = this.config.auth;
      const { reason } = reasonOf(reply, [password, token, application_credential_secret]);
      const refusal = `The cloud "${this.config.name}" refused the login at ${this.url} (HTTP ${reply.status})`;
      throw new CloudUnavailable(`${refusal}: ${reason} ${this.config.advice ?? ''}`.trim(), reply.status);
    }
    const body = jsonOf<{ token?: TokenBody } | undefined>(this.peer, reply)?.token;
    if (!body?.user) throw new CloudUnavailable(`${this.url} does not answer as Keystone does.`);
    return { reply, body };
  }
}
