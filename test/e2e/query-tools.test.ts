// cfn-signal, cfn-get-metadata and cfn-hup against mocks. Amazon's names and addresses exist only inside the guest.
import { createServer } from 'node:https';
import { expect, test } from 'vitest';
import { eventually } from '../api/support.js';
import { described, guestWithTools, mockFor } from './support.js';

const KEYS = '--access-key id --secret-key secret';
const LEFT = '/var/lib/heat-cfntools';

test('the endpoint is --url, else endpoints.conf, else what the user data left', async () => {
  const guest = await guestWithTools();
  const { url, requests } = await mockFor(guest, ({ path }) => described({ from: { 'a.b': path } }));
  const ask = (flags = '') => guest.sh(`cfn-get-metadata -s 'a&b=c d' -r web ${KEYS} -k "from.'a.b'" ${flags}`);
  guest.write(`${LEFT}/cfn-metadata-server`, `${url}/left/`);
  expect(await ask()).toBe('/left/\n');
  guest.write('/etc/cfn/endpoints.conf', `[default]\nurl = ${url}/default\n[north]\nurl = ${url}/north\n`);
  expect(await ask()).toBe('/default\n');
  expect(await ask('--region north')).toBe('/north\n');
  expect(await ask(`--region north --url ${url}/flag`)).toBe('/flag\n');
  expect(requests[0].query).toMatchObject({
    Action: 'DescribeStackResource',
    StackName: 'a&b=c d',
    LogicalResourceId: 'web',
  });

  expect((await guest.run('cfn-get-metadata -s a -r web')).stderr).toContain('needs keys');
  await guest.sh(
    'mkdir -p /var/cache/heat-cfntools; cd /var/cache/heat-cfntools; echo [] >last_metadata; touch -d yesterday *',
  );
  guest.write(`${LEFT}/cfn-init-data`, '{"from": "boot"}');
  expect(JSON.parse(await guest.sh('cfn-get-metadata -s a -r web'))).toEqual({ from: 'boot' });
  expect((await guest.run('cfn-get-metadata -k nothing')).code).toBe(1);
});

test("with nothing configured, they call the region's CloudFormation with the instance's identity or role", async () => {
  const guest = await guestWithTools();
  const [api, bucket] = ['cloudformation.eu-west-1.amazonaws.com', 'files.s3.eu-west-1.amazonaws.com'];
  await guest.sh(`echo 127.0.0.1 ${api} ${bucket} >>/etc/hosts
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=mock -addext subjectAltName=DNS:${api},DNS:${bucket} -keyout /key -out /cert`);
  const facts = {
    '/latest/meta-data/instance-id': 'i-123',
    '/latest/dynamic/instance-identity/document': '{"instanceId":"i-123"}',
    '/latest/dynamic/instance-identity/signature': 'c2ln\nbmVk',
    '/latest/meta-data/iam/security-credentials/web': { AccessKeyId: 'ROLE', SecretAccessKey: 's', Token: 'session' },
  };
  const tell = ({ method, path, headers }) =>
    method === 'PUT' ? 'token' : headers['x-aws-ec2-metadata-token'] === 'token' ? facts[path] : [401];
  await mockFor(guest, tell, { address: '169.254.169.254', port: 80 });
  const metadata = {
    'AWS::CloudFormation::Init': { config: { files: { '/got': { source: `https://${bucket}/a b` } } } },
    'AWS::CloudFormation::Authentication': { s3: { type: 'S3', roleName: 'web', buckets: ['files'] } },
  };
  const make = (handler) => createServer({ key: guest.read('/key'), cert: guest.read('/cert') }, handler);
  const { requests } = await mockFor(guest, ({ host }) => (host === api ? described(metadata) : 'object'), {
    port: 443,
    make,
  });

  const target = '--stack app --resource web --region eu-west-1';
  expect((await guest.run(`cfn-init ${target}`)).stderr).toMatch(/self.signed certificate/);
  await guest.sh(`cfn-signal -k https://${api}/handle; cat /cert >>/etc/ssl/certs/ca-certificates.crt`);
  await guest.sh(`cfn-init -v ${target} && cfn-signal -e 1 ${target} && cfn-get-metadata ${target} --role web`);

  const [handle, init, object, signal, byRole] = requests;
  const identity = `CFN_V1 ${btoa('{"instanceId":"i-123"}')}:c2lnbmVk`;
  expect(JSON.parse(handle.body).UniqueId).toBe('i-123');
  expect(init).toMatchObject({ host: api, headers: { authorization: identity }, query: { ContentType: 'JSON' } });
  expect(object.headers.authorization).toMatch(/^AWS4-HMAC-SHA256 Credential=ROLE\/\d{8}\/eu-west-1\/s3\//);
  expect(guest.read('/got')).toBe('object');
  expect(signal.query).toMatchObject({ Action: 'SignalResource', UniqueId: 'i-123', Status: 'FAILURE' });
  expect(signal.headers.authorization).toBe(identity);
  expect(byRole.headers.authorization).toMatch(/Credential=ROLE\/\d{8}\/eu-west-1\/cloudformation\//);
  expect(byRole.headers['x-amz-security-token']).toBe('session');
});

test('cfn-signal tries again after a passing fault, but not after a refusal', async () => {
  const guest = await guestWithTools();
  const statuses = [503, 429, 200, 200, 403];
  const { url, requests } = await mockFor(guest, () => [statuses.shift(), 'said']);
  await guest.sh([
    'cfn-signal',
    '-s',
    'false',
    '-r',
    'a "reason"',
    '-d',
    'é',
    '-i',
    'one',
    btoa(`${url}/a%3Ab?Signature=x%2B`),
  ]);
  expect(requests[2]).toMatchObject({ method: 'PUT', path: '/a%3Ab', query: { Signature: 'x+' } });
  expect(requests[2].headers).not.toHaveProperty('content-type');
  expect(JSON.parse(requests[2].body)).toEqual({ Status: 'FAILURE', Reason: 'a "reason"', UniqueId: 'one', Data: 'é' });

  await guest.sh(`cfn-signal --exit 0 --http-proxy ${url} http://behind.invalid/handle`);
  expect(requests[3]).toMatchObject({ host: 'behind.invalid', body: expect.stringContaining('SUCCESS') });

  const refused = await guest.run(`cfn-signal '${url}/?Signature=hidden'`);
  expect(refused).toMatchObject({ code: 1, stderr: `Error: PUT ${url}/ was answered with 403: said\n` });
  expect(requests).toHaveLength(5);
});

test('cfn-hup runs a hook once for each change, again after a failure, and as a daemon', async () => {
  const guest = await guestWithTools();
  let metadata = { a: 'one' };
  const { url } = await mockFor(guest, () => described(metadata));
  guest.write('/etc/cfn/keys', 'AWSAccessKeyId=id\nAWSSecretKey=secret\n');
  guest.write(
    '/etc/cfn/cfn-hup.conf',
    `[main]\nstack=app\nurl=${url}\ncredential-file=/etc/cfn/keys\ninterval=0.005\n`,
  );
  const action = 'test ! -e /broken && echo "$(id -un) $CFN_OLD_METADATA>$CFN_NEW_METADATA" >>/tmp/fired';
  guest.write(
    '/etc/cfn/hooks.d/a.conf',
    `[a]\ntriggers=post.update, post.remove\npath=Resources.web.Metadata.a\naction=${action}\nrunas=nobody\n`,
  );
  async function check(now, flags = '--no-daemon') {
    metadata = now;
    return (await guest.run(`cfn-hup ${flags}`)).code;
  }
  expect(await check({ a: 'one' })).toBe(0);
  guest.write('/broken', '');
  expect(await check({ a: 'two' })).toBe(1);
  await guest.sh('rm /broken');
  expect(await check({ a: 'two' }, '-f -c /etc/cfn/hooks.d')).toBe(0);
  for (const now of [{ a: 'two', b: 1 }, {}, { a: 'three' }]) await check(now);
  expect(guest.read('/tmp/fired')).toBe('nobody one>two\nnobody two>\n');

  expect(await check({ a: 'four' }, '')).toBe(0);
  await eventually(() => guest.read('/tmp/fired')).toContain('three>four');
  metadata = { a: 'five' };
  await eventually(() => guest.read('/tmp/fired')).toContain('four>five');
});
