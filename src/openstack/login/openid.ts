// Gets a token from an OpenID Connect provider, for Keystone's federation to accept.
import { hash, randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { CloudUnavailable, type Document } from '../cloud.js';
import { type Auth, CloudConfigError, secretsOf } from '../config.js';
import { documentOf, reasonOf } from '../fault.js';
import { Throttle } from '../throttle.js';
import type { Transport } from '../transport.js';
import { missingSetting } from './methods.js';
import type { User } from './user.js';

type Form = Record<string, string | undefined>;

/** RFC 8628's default, and its step after `slow_down`. */
const POLL_SECONDS = 5;

export class OpenIdProvider {
  private readonly peer: string;
  private readonly throttle = new Throttle();
  private discovered: Promise<Document> | undefined;

  constructor(
    private readonly cloud: string,
    private readonly auth: Auth,
    private readonly transport: Transport,
    private readonly user: User | undefined,
  ) {
    this.peer = `The OpenID provider of the cloud "${cloud}"`;
  }

  async token(method: string): Promise<string> {
    if (method === 'oidcaccesstoken') return String(this.auth.access_token);
    const kind = this.auth.access_token_type ?? 'access_token';
    const token = (await this.grant(method))[kind];
    if (typeof token === 'string') return token;
    throw new CloudConfigError(`${this.peer} gave no ${kind}.`, 'Check auth.access_token_type and auth.openid_scope.');
  }

  private async grant(method: string): Promise<Document> {
    const { username, password, code, redirect_uri, openid_scope: scope = 'openid profile' } = this.auth;
    const url = await this.endpoint('access_token_endpoint', 'token_endpoint');
    if (method === 'oidcdeviceauthz') return this.deviceGrant(url, scope);
    if (method === 'oidcpassword') return this.post(url, { grant_type: 'password', username, password, scope });
    if (method === 'oidcauthcode') return this.post(url, { grant_type: 'authorization_code', code, redirect_uri });
    return this.post(url, { grant_type: 'client_credentials', scope });
  }

  private async deviceGrant(tokenUrl: string, scope: string): Promise<Document> {
    if (!this.user)
      throw new CloudConfigError(
        `The cloud "${this.cloud}" logs in through a browser, so only a command can use it.`,
        'Use an application credential.',
      );
    const { code_challenge_method } = this.auth;
    const code_verifier = code_challenge_method && randomBytes(32).toString('base64url');
    const code_challenge =
      code_verifier && code_challenge_method === 'S256' ? hash('sha256', code_verifier, 'base64url') : code_verifier;
    const url = await this.endpoint('device_authorization_endpoint', 'device_authorization_endpoint');
    const offer = await this.post(url, { scope, code_challenge, code_challenge_method });
    this.user.tell(
      `To log in, open ${offer.verification_uri_complete ?? offer.verification_uri} and confirm the code ${offer.user_code}.`,
    );
    const form = {
      grant_type: 'urn:ietf:params:oauth:grant-type:device_code',
      device_code: String(offer.device_code),
      code_verifier,
    };
    const deadline = Date.now() + Number(offer.expires_in) * 1000;
    for (let seconds = Number(offer.interval) || POLL_SECONDS; Date.now() < deadline; await sleep(seconds * 1000)) {
      const answer = await this.post(tokenUrl, form, ['authorization_pending', 'slow_down']);
      if (!answer.error) return answer;
      if (answer.error === 'slow_down') seconds += POLL_SECONDS;
    }
    throw new CloudUnavailable(`The login to the cloud "${this.cloud}" was not confirmed in time.`);
  }

  private async endpoint(setting: string, member: string): Promise<string> {
    const { discovery_endpoint: url, [setting]: given } = this.auth;
    if (given) return given;
    if (!url) throw missingSetting(this.cloud, ['discovery_endpoint', setting]);
    this.discovered ??= this.transport
      .send(this.peer, { method: 'GET', url, headers: {}, repeatable: true }, this.throttle)
      .then((reply) => documentOf(reply) ?? {});
    const found = (await this.discovered)[member];
    if (typeof found === 'string') return found;
    throw new CloudConfigError(`${url} names no ${member}.`, `Check auth.discovery_endpoint, or set auth.${setting}.`);
  }

  /** Errors that are `expected` are given back rather than thrown. */
  private async post(url: string, form: Form, expected: readonly unknown[] = []): Promise<Document> {
    const { client_id = '', client_secret } = this.auth;
    const fields = Object.entries({ ...form, client_id }).filter(
      (field): field is [string, string] => field[1] !== undefined,
    );
    const headers = {
      'content-type': 'application/x-www-form-urlencoded',
      ...(client_secret && {
        authorization: `Basic ${btoa([client_id, client_secret].map(encodeURIComponent).join(':'))}`,
      }),
    };
    const call = {
      method: 'POST',
      url,
      headers,
      body: String(new URLSearchParams(fields)),
      repeatable: false,
    } as const;
    const reply = await this.transport.send(this.peer, call, this.throttle);
    const answer = documentOf(reply);
    if (answer && (reply.status === 200 || expected.includes(answer.error))) return answer;
    const { reason } = reasonOf(reply, secretsOf(this.auth));
    const settings =
      answer?.error === 'invalid_grant' && form.password
        ? 'auth.username and auth.password'
        : 'auth.client_id and auth.client_secret';
    throw new CloudUnavailable(
      `${this.peer} refused the login at ${url} (HTTP ${reply.status}): ${reason} Check ${settings}.`,
      reply.status,
    );
  }
}
