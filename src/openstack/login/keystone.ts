// Logs in, and keeps the token fresh.
import { provesAbsence } from '../absence.js';
import { type CatalogEntry, kindOf } from '../catalog.js';
import { CloudUnavailable, type Document, type Reply, segment } from '../cloud.js';
import { type Auth, type CloudConfig, CloudConfigError, identityRoot, SECRET_SETTINGS, secretsOf } from '../config.js';
import type { Api } from '../discovery.js';
import { documentOf, reasonOf, statusOf } from '../fault.js';
import { throttleFor } from '../throttle.js';
import type { Transport } from '../transport.js';
import { isOpenId, methodsOf, missingSetting, needsOf, scopeOf, tokenRequest } from './methods.js';
import { OpenIdProvider } from './openid.js';
import type { KeptToken } from './token-cache.js';
import type { User } from './user.js';

interface Named {
  readonly id: string;
  readonly name: string;
}

interface TokenBody {
  readonly expires_at?: string;
  readonly issued_at?: string;
  readonly user: Named;
  readonly project?: Named & { readonly domain?: Named };
  readonly domain?: Named;
  readonly system?: object;
  readonly roles?: readonly Named[];
  readonly catalog?: readonly CatalogEntry[];
  readonly is_admin_project?: boolean;
  readonly 'OS-TRUST:trust'?: { readonly id: string };
}

export interface Login extends TokenBody {
  readonly token: string;
  /** Whose stacks these are. For a login to a domain or to the system, that stands in for the project. */
  readonly project: Named;
  /** When to log in again, by our clock. */
  readonly renewAt: number;
}

interface Granted {
  readonly token: string;
  readonly body: TokenBody;
  readonly renewAt?: number;
}

const RENEWAL_MARGIN_MS = 120_000;
const RECEIPT = 'openstack-auth-receipt';
const QUESTIONS: Readonly<Record<string, string>> = {
  username: 'User name',
  password: 'Password',
  passcode: 'One-time code',
  application_credential_secret: "Application credential's secret",
  client_secret: 'OpenID client secret',
};

/** Measured from the token's own times, so that a clock that is off does no harm. */
function renewalTime({ issued_at = '', expires_at = '' }: TokenBody): number {
  const life = Date.parse(expires_at) - (Date.parse(issued_at) || Date.now());
  return life > 0 ? Date.now() + life - Math.min(RENEWAL_MARGIN_MS, life / 4) : Number.POSITIVE_INFINITY;
}

/** A wider scope counts only where the settings ask for it, so a service's callers always need a project. */
function ownerOf({ project, domain, system }: TokenBody, auth: Auth): Named | undefined {
  if (project || !scopeOf(auth)) return project;
  if (domain) return { id: `domain-${domain.id}`, name: domain.name };
  return system && { id: 'system', name: 'system' };
}

function hasScope({ project, domain, system }: TokenBody, auth: Auth): boolean {
  const is = (named: Named | undefined, prefix: string): boolean =>
    (['id', 'name'] as const).every((key) => !auth[`${prefix}_${key}`] || auth[`${prefix}_${key}`] === named?.[key]);
  if (auth.project_id) return auth.project_id === project?.id;
  if (auth.project_name) return is(project, 'project') && is(project?.domain, 'project_domain');
  return auth.system_scope ? system !== undefined : is(domain, 'domain');
}

export class Keystone {
  /** The root of its v3 API. */
  readonly url: string;
  private readonly peer: string;

  /** The settings, with what the user has typed. */
  private auth: Auth;
  private isFirstLogin = true;
  private current: Login | undefined;
  private pending: Promise<Login> | undefined;
  /** Absent if the token is not kept between commands. */
  private kept: KeptToken | undefined;

  constructor(
    private readonly config: CloudConfig,
    private readonly transport: Transport,
    private readonly user?: User,
  ) {
    const given = config.auth.auth_url ?? '';
    if (!/^https?:\/\//i.test(given) || !URL.canParse(given)) {
      throw new CloudConfigError(`The auth_url of the cloud "${config.name}" is not an http or https URL.`);
    }
    this.url = identityRoot(given);
    this.peer = `The identity service of the cloud "${config.name}"`;
    this.auth = config.auth;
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

  /** What `discover` gives. It is kept with the token, so that later commands need not ask for version documents. */
  async apiAt(place: string, discover: () => Promise<Api>): Promise<Api> {
    const known = this.kept?.apis?.[place];
    if (known) return known;
    const api = await discover();
    // Without a microversion, the answer may be the guess that follows a gateway's passing fault.
    if (this.kept && api.microversion) await this.keep({ ...this.kept, apis: { ...this.kept.apis, [place]: api } });
    return api;
  }

  private async keep(kept: KeptToken): Promise<void> {
    this.kept = kept;
    await this.user?.tokens?.write(this.config, kept);
  }

  private async authenticate(): Promise<Login> {
    const methods = methodsOf(this.config);
    const isGiven = methods.join() === 'token';
    const tokens = isGiven || this.auth.trust_id || this.config.keep_token === false ? undefined : this.user?.tokens;
    const existing = isGiven ? await this.givenToken() : await this.keptToken(tokens);
    const { token, body, renewAt = renewalTime(body) } = existing ?? (await this.newToken(methods));
    const project = ownerOf(body, this.auth);
    if (!project) {
      throw new CloudConfigError(
        `The login to the cloud "${this.config.name}" is for no project.`,
        'Set auth.project_name or auth.project_id; or for a wider scope, auth.domain_name or auth.system_scope.',
      );
    }
    if (tokens && !existing) await this.keep({ token, renewAt });
    this.isFirstLogin = false;
    this.current = { ...body, project, token, renewAt };
    return this.current;
  }

  /** A token serves as it is unless it is for another scope: Keystone will not exchange every kind of token. */
  private async givenToken(): Promise<Granted | undefined> {
    const { token, trust_id } = this.auth;
    if (!token || trust_id) return undefined;
    const known = this.config.tokenDocument ?? this.config.issued;
    if (known) return { token, body: known as TokenBody };
    const granted = this.granted(await this.validate(token), token);
    return hasScope(granted.body, this.auth) ? granted : undefined;
  }

  /** Keystone is asked about an earlier command's token, which gives today's roles and catalog, or shows it revoked. */
  private async keptToken(tokens: User['tokens']): Promise<Granted | undefined> {
    const kept = this.isFirstLogin ? await tokens?.read(this.config) : undefined;
    const reply = kept && (await this.validate(kept.token));
    if (!kept || reply?.status !== 200) return undefined;
    this.kept = kept;
    return { ...this.granted(reply, kept.token), renewAt: kept.renewAt };
  }

  private async newToken(methods: readonly string[]): Promise<Granted> {
    // A one-time code that has served once is spent.
    if (!this.isFirstLogin && this.user?.ask) this.auth = { ...this.auth, passcode: undefined };
    await this.complete(methods);
    const [method = ''] = methods;
    if (isOpenId(method)) return this.federatedToken(method);
    const reply = await this.requestToken(tokenRequest(methods, this.auth));
    const receipt = reply.headers[RECEIPT];
    if (reply.status !== 401 || !receipt) return this.granted(reply);
    const more = this.missingFactors(reply);
    await this.complete(more);
    return this.granted(await this.requestToken(tokenRequest(more, this.auth), { [RECEIPT]: receipt }));
  }

  /** A receipt says that the factors so far were right, and lists the sets of factors that would be enough. */
  private missingFactors(reply: Reply): string[] {
    const { receipt, required_auth_methods: rules = [] } = (documentOf(reply) ?? {}) as {
      receipt?: { methods?: string[] };
      required_auth_methods?: string[][];
    };
    const missing = rules.map((rule) => rule.filter((method) => !receipt?.methods?.includes(method)));
    const usable = missing.find(
      (rule) => rule.length > 0 && rule.every((each) => each === 'totp' || each === 'password'),
    );
    if (usable) return usable;
    throw new CloudConfigError(
      `The cloud "${this.config.name}" also wants ${missing.map((rule) => rule.join(' and ')).join(', or ')} for this login.`,
      'Set auth_type to v3multifactor, and list the factors in auth.auth_methods.',
    );
  }

  private async federatedToken(method: string): Promise<Granted> {
    const { identity_provider = '', protocol = '' } = this.auth;
    const bearer = await new OpenIdProvider(this.config.name, this.auth, this.transport, this.user).token(method);
    this.auth = { ...this.auth, access_token: bearer };
    const path = `/OS-FEDERATION/identity_providers/${segment(identity_provider)}/protocols/${segment(protocol)}/auth`;
    const unscoped = this.granted(await this.send('POST', path, { authorization: `Bearer ${bearer}` }));
    if (!scopeOf(this.auth)) return unscoped;
    this.auth = { ...this.auth, token: unscoped.token };
    return this.granted(await this.requestToken(tokenRequest(['token'], this.auth)));
  }

  /** Asks the user for what the settings lack. */
  private async complete(methods: readonly string[]): Promise<void> {
    const { name } = this.config;
    for (const choices of needsOf(methods)) {
      if (choices.some((choice) => this.auth[choice])) continue;
      const [setting = ''] = choices;
      const question = QUESTIONS[setting];
      const answer =
        question && (await this.user?.ask?.(`${question} for the cloud "${name}"`, SECRET_SETTINGS.includes(setting)));
      if (!answer) throw missingSetting(name, choices);
      this.auth = { ...this.auth, [setting]: answer };
    }
  }

  private validate(token: string): Promise<Reply> {
    return this.send('GET', '/auth/tokens', { 'x-auth-token': token, 'x-subject-token': token });
  }

  private requestToken(auth: Document, headers: Record<string, string> = {}): Promise<Reply> {
    return this.send(
      'POST',
      '/auth/tokens',
      { ...headers, 'content-type': 'application/json' },
      JSON.stringify({ auth }),
    );
  }

  private send(method: 'GET' | 'POST', path: string, headers: Record<string, string>, body?: string): Promise<Reply> {
    return this.transport.send(
      this.peer,
      { method, url: this.url + path, headers, body, repeatable: true, projectId: this.config.auth.project_id },
      throttleFor(this.url, 'identity'),
    );
  }

  private granted(reply: Reply, token = reply.headers['x-subject-token']): Granted {
    const isStrangers404 = reply.status === 404 && !provesAbsence(kindOf('identity'), 'GET', reply);
    if (reply.status >= 300 && !isStrangers404) {
      const { reason } = reasonOf(reply, secretsOf(this.auth));
      const refusal = `The cloud "${this.config.name}" refused the login at ${this.url} (${statusOf(reply)})`;
      throw new CloudUnavailable(`${refusal}: ${reason} ${this.adviceFor(reply)}`.trim(), reply.status);
    }
    const body = documentOf(reply)?.token as TokenBody | undefined;
    if (token && body?.user && Array.isArray(body.catalog ?? [])) return { token, body };
    const message = `${this.peer} does not answer at ${this.url} as Keystone does (${statusOf(reply)}). Check auth.auth_url.`;
    throw new CloudUnavailable(message, undefined, true);
  }

  /** Keystone never says which part of a login was wrong, so this names all that went into it. */
  private adviceFor({ status }: Reply): string {
    if (this.config.advice !== undefined || status >= 500) return this.config.advice ?? '';
    const given = Object.keys(this.config.auth).filter((name) => name !== 'auth_url' && this.config.auth[name]);
    return `Check ${given.map((name) => `auth.${name}`).join(', ')}.`;
  }
}
