// Clouds as people really have them. reference/real-clouds.md has the sources.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { join } from 'node:path';
import { attr, hot, os, outputs, server } from '../world.mjs';

const net = hot({ net: os('Neutron::Net') });

function certificate(t, name) {
  const [key, cert] = [join(t.folder, `${name}.key`), join(t.folder, `${name}.pem`)];
  const subject = ['-subj', `/CN=${name}`, '-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync(
    'openssl',
    ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '2', '-keyout', key, '-out', cert, ...subject],
    { stdio: 'ignore' },
  );
  return { path: cert, tls: { key: readFileSync(key), cert: readFileSync(cert) } };
}

export default {
  async '"verify" with a path checks the certificate against it'(t) {
    const own = certificate(t, 'own');
    const origin = await t.front(https.createServer(own.tls), 'https');
    t.clouds({ verify: certificate(t, 'stranger').path }, origin);
    await t.run(`plan s ${t.file('t.yaml', net)}`);
    assert.equal(t.calls.length, 0, 'the password went to an untrusted server');
    t.clouds({ verify: own.path }, origin);
    await t.ok('plan s t.yaml');
  },
  async 'a private authority is found where the openstack command finds it'(t) {
    const { tls, path } = certificate(t, 'own');
    const origin = await t.front(https.createServer(tls), 'https');
    t.file('t.yaml', net);
    t.clouds({}, origin);
    for (const name of ['OS_CACERT', 'REQUESTS_CA_BUNDLE']) await t.ok('plan s t.yaml', { [name]: path });
    t.clouds({ cacert: '~/own.pem' }, origin);
    await t.ok('plan s t.yaml');
  },
  async 'OS_* variables beside OS_CLOUD are never dropped in silence'(t) {
    const { status, all } = await t.run(
      `up s ${t.file('t.yaml', hot({ net: os('Neutron::Net', { name: 'mine' }) }))}`,
      { OS_USERNAME: 'other', OS_PROJECT_NAME: 'other' },
    );
    assert.equal((await t.read('neutron', '/networks?name=mine')).length, 0, "it went to the file's project");
    if (status !== 0) assert.match(all, /OS_PROJECT_NAME|OS_USERNAME/);
  },
  async 'a redirect from Keystone is followed'(t) {
    t.clouds({}, `${t.origin}/old`);
    t.gateway = ({ path }) =>
      path.startsWith('/old/') ? { status: 308, headers: { location: t.origin + path.slice(4) } } : undefined;
    await t.up(net);
  },
  async 'a retired image does not block a change that does not use it'(t) {
    await t.up(hot({ db: server() }));
    const [{ id }] = await t.read('glance', '/images?name=cirros');
    await t.cloud('glance', 'POST', `/images/${id}/actions/deactivate`, undefined, 'admin');
    await t.up(hot({ db: server({ metadata: { role: 'db' } }) }));
  },
  async 'a subnet that the user may not read leaves the addresses readable'(t) {
    t.gateway = ({ path }) =>
      /\/subnets\/./.test(path)
        ? { status: 404, body: { NeutronError: { type: 'SubnetNotFound', message: 'Subnet could not be found.' } } }
        : undefined;
    const address = os('Heat::Value', { value: attr('db', 'addresses', 'private', 0, 'addr') });
    assert.match(
      (await t.up(hot({ db: server(), address }, { outputs: outputs({ ip: attr('address', 'value') }) }))).json.outputs
        .ip,
      /^192\.0\.2\./,
    );
  },
  async '--debug shows each call with its request id, and no credential'(t) {
    let token;
    t.gateway = async (_, pass) => {
      const reply = await pass();
      token ??= reply.headers['x-subject-token'];
      return { ...reply, headers: { ...reply.headers, 'x-openstack-request-id': 'req-seen-here' } };
    };
    const { all } = await t.up(net, '--debug');
    assert.match(all, /POST.*\/networks/);
    assert.match(all, /req-seen-here/);
    assert.ok(!all.includes(token) && !all.includes('"sandbox"'), 'it printed a credential');
  },
};
