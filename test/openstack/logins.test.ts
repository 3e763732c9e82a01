import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import Provider from 'oidc-provider';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../src/openstack/index.js';
import { TokenCache } from '../../src/openstack/login/token-cache.js';
import { setUser } from '../../src/openstack/login/user.js';
import { folderWith } from '../api/support.js';
import { mockCloud, PASSWORD } from './mock-cloud.js';

function attendedBy(user) {
  setUser({ tell() {}, ...user });
  onTestFinished(() => setUser(undefined));
}

function tokenOf(config) {
  const session = connect(config);
  return session.token().finally(() => session.close());
}

test('a token is kept in a private file, for the same login only, until Keystone revokes it', async () => {
  const folder = join(folderWith(), 'tokens');
  const ask = vi.fn(async () => PASSWORD);
  attendedBy({ ask, tokens: new TokenCache(folder) });
  let isRevoked = false;
  const front = ({ method }) => (isRevoked && method === 'GET' ? { status: 401 } : undefined);
  const { config } = (await mockCloud(undefined, { front, config: { auth: { username: 'ann' } } })).session;
  expect([await tokenOf(config), await tokenOf(config), ask.mock.calls.length]).toEqual(['token-1', 'token-1', 1]);
  const [file] = readdirSync(folder).map((name) => join(folder, name));
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readFileSync(file, 'utf8')).not.toContain(PASSWORD);
  await expect(tokenOf({ ...config, auth: { ...config.auth, password: 'wrong' } })).rejects.toThrow(
    'refused the login',
  );
  isRevoked = true;
  expect(await tokenOf(config)).not.toBe('token-1');
});

test("a service's versions are kept with the token, and asked for again with a new one", async () => {
  attendedBy({ tokens: new TokenCache(folderWith()) });
  let [isRevoked, asked] = [false, 0];
  function front({ method, path }) {
    if (path === '/nova/v2.1/') asked++;
    return isRevoked && method === 'GET' && path === '/v3/auth/tokens' ? { status: 401 } : undefined;
  }
  const { config } = (await mockCloud(undefined, { front })).session;
  async function command() {
    const session = connect(config);
    const version = await session.service('compute').microversion();
    await session.close();
    return [version, asked];
  }
  expect(await command()).toEqual(['2.79', 1]);
  expect(await command()).toEqual(['2.79', 1]);
  isRevoked = true;
  expect(await command()).toEqual(['2.79', 2]);
});

test('a receipt leads to the second factor, which is asked for or named', async () => {
  const front = ({ headers }) =>
    headers['openstack-auth-receipt'] === 'r'
      ? undefined
      : {
          status: 401,
          headers: { 'openstack-auth-receipt': 'r' },
          body: { receipt: { methods: ['password'] }, required_auth_methods: [['password', 'totp']] },
        };
  const { session, logins } = await mockCloud(undefined, { front });
  await expect(session.token()).rejects.toThrow('has no passcode');
  attendedBy({ ask: async () => '123456' });
  await tokenOf(session.config);
  expect(logins).toMatchObject([{ identity: { methods: ['totp'], totp: { user: { passcode: '123456' } } } }]);
});

test.each([
  [{ system_scope: 'all' }, { system: { all: true } }, 'system'],
  [{ domain_id: 'd1' }, { domain: { id: 'd1' } }, 'domain-d1'],
])('a login with %j has that scope', async (given, scope, owner) => {
  const front = ({ sent }) => ({
    headers: { 'x-subject-token': 't' },
    body: { token: { user: { id: 'u' }, ...JSON.parse(sent).auth.scope } },
  });
  const { session } = await mockCloud(undefined, {
    front,
    config: { auth: { username: 'a', password: 'p', ...given } },
  });
  expect(await session.login()).toMatchObject({ ...scope, project: { id: owner } });
});

describe('OpenID Connect, with oidc-provider', () => {
  const DEVICE = 'urn:ietf:params:oauth:grant-type:device_code';
  const client = { client_id: 'cli', client_secret: 'a+b c:d' };

  /** A provider, and a Keystone that takes only that provider's live tokens. */
  async function federation() {
    const server = createServer();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close());
    const issuer = `http://127.0.0.1:${server.address().port}`;
    const provider = new Provider(issuer, {
      clients: [
        { ...client, grant_types: ['password', 'client_credentials', DEVICE], response_types: [], redirect_uris: [] },
      ],
      features: { clientCredentials: { enabled: true }, deviceFlow: { enabled: true } },
    });
    const issue = async () =>
      new provider.AccessToken({ accountId: 'ann', client: await provider.Client.find('cli') }).save();
    // The library leaves this grant to its users.
    provider.registerGrantType(
      'password',
      async (context) => {
        const isRight = context.oidc.params.username === 'ann' && context.oidc.params.password === PASSWORD;
        context.status = isRight ? 200 : 400;
        context.body = isRight ? { access_token: await issue() } : { error: 'invalid_grant' };
      },
      ['username', 'password', 'scope'],
    );
    server.on('request', provider.callback());
    async function front({ path, headers }) {
      if (path !== '/v3/OS-FEDERATION/identity_providers/idp/protocols/openid/auth') return undefined;
      const bearer = headers.authorization.replace('Bearer ', '');
      if (!((await provider.AccessToken.find(bearer)) ?? (await provider.ClientCredentials.find(bearer))))
        return { status: 401 };
      return { status: 201, headers: { 'x-subject-token': 'unscoped' }, body: { token: { user: { id: 'u1' } } } };
    }
    const { origin, logins } = await mockCloud(undefined, { front });
    const auth = {
      ...client,
      auth_url: origin,
      identity_provider: 'idp',
      protocol: 'openid',
      discovery_endpoint: `${issuer}/.well-known/openid-configuration`,
      project_id: 'p1',
    };
    const logIn = (auth_type, more = {}) => tokenOf({ name: 'mock', auth_type, auth: { ...auth, ...more } });
    return { provider, issue, logins, logIn };
  }

  test('a password, a client and an access token each lead to a token for the project', async () => {
    const { issue, logins, logIn } = await federation();
    await logIn('v3oidcpassword', { username: 'ann', password: PASSWORD });
    await logIn('v3oidcclientcredentials');
    await logIn('v3oidcaccesstoken', { access_token: await issue() });
    const rescoping = { identity: { methods: ['token'], token: { id: 'unscoped' } }, scope: { project: { id: 'p1' } } };
    expect(logins).toEqual([rescoping, rescoping, rescoping]);
    await expect(logIn('v3oidcpassword', { username: 'ann', password: 'no' })).rejects.toThrow(
      /invalid_grant.*auth.password/,
    );
    await expect(logIn('v3oidcclientcredentials', { client_secret: 'zz' })).rejects.toThrow('auth.client_secret');
    await expect(logIn('v3oidcaccesstoken', { access_token: 'forged' })).rejects.toThrow('refused the login');
  });

  test('a device login waits until the user has confirmed its code', async () => {
    const { provider, logIn } = await federation();
    const told = [];
    attendedBy({ tell: (text) => told.push(text) });
    provider.once('grant.error', async () => {
      const code = await provider.DeviceCode.findByUserCode(/code (\S+)\.$/.exec(told[0])[1].replace('-', ''));
      const grant = new provider.Grant({ accountId: 'ann', clientId: 'cli' });
      grant.addOIDCScope('openid');
      await Object.assign(code, { accountId: 'ann', grantId: await grant.save(), scope: 'openid' }).save();
    });
    expect(await logIn('v3oidcdeviceauthz')).toBe('token-1');
  });
});
