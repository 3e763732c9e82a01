import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sshpk from 'sshpk';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../src/openstack/index.js';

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

test('a private authority is trusted only through cacert, or with verify off', async () => {
  const key = sshpk.generatePrivateKey('ecdsa');
  const cert = sshpk.createSelfSignedCertificate(sshpk.identityForHost('localhost'), key).toString('pem');
  const url = `https://localhost:${await listen(https.createServer({ key: key.toString('pkcs8'), cert }, keystone))}`;
  const folder = mkdtempSync(join(tmpdir(), 'convect-tls-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const cacert = join(folder, 'ca.pem');
  writeFileSync(cacert, cert);

  await expect(tokenFrom(url)).rejects.toThrow(/self.signed certificate/);
  expect(await tokenFrom(url, { cacert })).toBe('granted');
  expect(await tokenFrom(url, { verify: false })).toBe('granted');
  expect(() => tokenFrom(url, { cacert: join(folder, 'none') })).toThrow('Cannot read the cacert');
});

test('calls go through the proxy that the environment names, except to loopback', async () => {
  const asked = [];
  const cloud = http.createServer(keystone);
  const proxy = http.createServer().on('connect', (request, socket) => {
    asked.push(request.url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    cloud.emit('connection', socket);
  });
  vi.stubEnv('http_proxy', `http://127.0.0.1:${await listen(proxy)}`);
  vi.stubEnv('no_proxy', '');
  onTestFinished(() => vi.unstubAllEnvs());

  expect(await tokenFrom('http://cloud.invalid:5000')).toBe('granted');
  expect(await tokenFrom(`http://127.0.0.1:${await listen(cloud)}`)).toBe('granted');
  expect(asked).toEqual(['cloud.invalid:5000']);
});
