import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TLSSocket } from 'node:tls';
import sshpk from 'sshpk';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Connections } from '../../src/openstack/connections.js';
import { connect } from '../../src/openstack/index.js';
import { openPool, PoolDriver } from '../../src/store/postgres-driver.js';

function keystone(_request, response) {
  const token = { user: { id: 'u1' }, project: { id: 'p1' } };
  response.writeHead(201, { 'x-subject-token': 'granted' }).end(JSON.stringify({ token }));
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return server.address().port;
}

function tokenFrom(auth_url, settings) {
  const session = connect({ name: 'mock', auth: { auth_url, username: 'ann', password: 'secret' }, ...settings });
  return session.token().finally(() => session.close());
}

const key = sshpk.generatePrivateKey('ecdsa');
const cert = sshpk.createSelfSignedCertificate(sshpk.identityForHost('localhost'), key).toString('pem');

test('a private authority is trusted only through cacert, or with verify off', async () => {
  const url = `https://localhost:${await listen(https.createServer({ key: key.toString('pkcs8'), cert }, keystone))}`;
  const folder = mkdtempSync(join(tmpdir(), 'convect-tls-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const cacert = join(folder, 'ca.pem');
  writeFileSync(cacert, cert);

  await expect(tokenFrom(url)).rejects.toThrow(/self.signed certificate.*cacert/);
  expect(await tokenFrom(url, { cacert })).toBe('granted');
  expect(await tokenFrom(url, { verify: false })).toBe('granted');
  expect(() => tokenFrom(url, { cacert: join(folder, 'none') })).toThrow('Cannot read the cacert');
});

/** A proxy that answers as Keystone, and lists what it was asked for. */
async function proxied(variables) {
  const asked = [];
  const proxy = http
    .createServer((request, response) => {
      asked.push(request.url);
      keystone(request, response);
    })
    .on('connect', (request, socket) => {
      asked.push(`CONNECT ${request.url}`);
      socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    });
  const address = `127.0.0.1:${await listen(proxy)}`;
  for (const name of ['http_proxy', 'https_proxy', 'all_proxy', 'no_proxy'])
    for (const spelling of [name, name.toUpperCase()]) vi.stubEnv(spelling, variables(address)[spelling] ?? '');
  onTestFinished(() => vi.unstubAllEnvs());
  return asked;
}

async function cloudAt(host, answer = keystone) {
  const server = http.createServer(answer);
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => server.close());
  return `http://${host}:${server.address().port}`;
}

test('plain HTTP goes through its proxy with no CONNECT, except to loopback and to networks in NO_PROXY', async () => {
  const asked = await proxied((address) => ({ http_proxy: address, NO_PROXY: 'example.org, 127.0.1.0/24' }));
  const urls = await Promise.all(['127.0.0.2', '127.0.0.1', '127.0.1.5'].map((host) => cloudAt(host)));
  for (const url of urls) expect(await tokenFrom(url)).toBe('granted');
  expect(asked).toEqual([`${urls[0]}/v3/auth/tokens`]);
});

test('a proxy is chosen by scheme, and one that refuses is named', async () => {
  const asked = await proxied((address) => ({ HTTPS_PROXY: `http://ann:hunter2@${address}` }));
  const url = await cloudAt('127.0.0.2');
  expect(await tokenFrom(url)).toBe('granted');
  const { message } = await tokenFrom(url.replace('http', 'https')).catch((error) => error);
  expect(message).toMatch(/through the proxy 127.0.0.1:\d+\. Check HTTPS_PROXY/);
  expect(message).not.toContain('hunter2');
  expect(asked).toEqual([`CONNECT ${new URL(url).host}`]);
});

test('a proxy that is not one for HTTP is refused by its variable', async () => {
  await proxied((address) => ({ all_proxy: `socks5://${address}` }));
  await expect(tokenFrom(await cloudAt('127.0.0.2'))).rejects.toThrow('all_proxy is not the address of an HTTP proxy');
});

test('a login follows a redirect within its origin, and not to another', async () => {
  const stranger = vi.fn(keystone);
  const elsewhere = await cloudAt('127.0.0.1', stranger);
  const url = await cloudAt('127.0.0.1', (request, response) => {
    const [, prefix, rest] = /^(\/old|\/far)?(.*)$/.exec(request.url);
    if (!prefix) return keystone(request, response);
    response.writeHead(308, { location: prefix === '/old' ? rest : elsewhere + rest }).end();
  });
  expect(await tokenFrom(`${url}/old`)).toBe('granted');
  await expect(tokenFrom(`${url}/far`)).rejects.toThrow(`to ${elsewhere}/v3/auth/tokens`);
  expect(stranger).not.toHaveBeenCalled();
});

test('a login follows a redirect up to HTTPS, and never down', async () => {
  const redirecting = (target) => (request, response) =>
    request.url.startsWith('/go')
      ? response.writeHead(301, { location: target() + request.url.slice(3) }).end()
      : keystone(request, response);
  const plain = `http://localhost:${await listen(http.createServer(redirecting(() => secure)))}`;
  const secure = `https://localhost:${await listen(
    https.createServer(
      { key: key.toString('pkcs8'), cert },
      redirecting(() => plain),
    ),
  )}`;
  expect(await tokenFrom(`${plain}/go`, { ca: cert })).toBe('granted');
  await expect(tokenFrom(`${secure}/go`, { ca: cert })).rejects.toThrow('does not follow');
});

test("PostgreSQL's untrusted certificate is refused, with the cure", async () => {
  const server = createServer((socket) =>
    socket.once('data', () => {
      socket.write('S');
      new TLSSocket(socket, { isServer: true, key: key.toString('pkcs8'), cert }).on('error', () => {});
    }),
  );
  const driver = new PoolDriver(openPool(`postgres://ann@127.0.0.1:${await listen(server)}/db?sslmode=require`, 1));
  onTestFinished(() => driver.destroy());
  await expect(driver.acquireConnection()).rejects.toThrow(/self.signed certificate.*sslrootcert=FILE/);
});

test('a bodiless reply that ends with an empty chunk, as Swift sends it, is read, and so is the next', async () => {
  const reply = 'HTTP/1.1 204 No Content\r\nTransfer-Encoding: chunked\r\nX-Trans-Id: tx1\r\n\r\n0\r\n\r\n';
  const server = createServer((socket) => socket.on('data', () => socket.write(reply)).on('error', () => {}));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const connections = new Connections(() => ({}), 10_000);
  const url = new URL(`http://127.0.0.1:${server.address().port}/box`);
  for (const method of ['HEAD', 'DELETE', 'HEAD'])
    expect(await connections.exchange({ method, url, headers: {} })).toMatchObject({ status: 204 });
  await connections.close();
  server.close();
});
