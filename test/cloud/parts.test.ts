// The types that stand for a part of something else, and a user's credentials.
import { expect, test } from 'vitest';
import { unlessGone } from '../../src/openstack/index.js';
import { useCloud } from '../../src/testing/index.js';
import { realCloud } from '../support/target.js';
import { inspector } from './services.js';
import { attr, hot, network, newStack, os, port, ref, server, unique } from './support.js';

const route = (number) => ({ destination: `172.16.${number}.0/24`, nexthop: '10.1.0.9' });

test("routes join a subnet's own, side by side, and an address group changes in place", async () => {
  const stack = await newStack();
  const template = (own, beside, addresses) =>
    hot({
      ...network({ host_routes: own.map(route) }),
      ...Object.fromEntries(
        beside.map((at) => [`route${at}`, os('Neutron::SubnetRoute', { subnet: ref('subnet'), ...route(at) })]),
      ),
      offices: os('Neutron::AddressGroup', { addresses }),
      group: os('Neutron::SecurityGroup', { delete_default_rules: true }),
      rule: os('Neutron::SecurityGroupRule', { security_group: ref('group'), remote_address_group: ref('offices') }),
    });
  const { shown, expectAllDeleted } = inspector(stack, 'network', { offices: '/address-groups' });
  const held = async () =>
    (await stack.shown('subnet')).host_routes.map(({ destination }) => Number(destination.split('.')[2])).sort();
  await stack.up(template([1], [2, 3, 4], ['10.0.0.0/8', '192.0.2.7/24']));
  expect(await held()).toEqual([1, 2, 3, 4]);
  expect((await stack.shown('group')).security_group_rules).toMatchObject([
    { remote_address_group_id: stack.id('offices') },
  ]);

  expect((await stack.up(template([2, 5], [1, 3], ['192.0.2.0/24', '2001:db8::/32']))).replaced).toEqual([]);
  expect(await held()).toEqual([1, 2, 3, 5]);
  expect((await shown('offices')).addresses.sort()).toEqual(['192.0.2.0/24', '2001:db8::/32']);
  await stack
    .service('network')
    .put(`/subnets/${stack.id('subnet')}`, { subnet: { host_routes: [1, 2, 5].map(route) } });
  expect(await stack.drift()).toEqual([expect.stringContaining('route3')]);
  await stack.repair();
  await expectAllDeleted();
});

test('an interface is plugged into a running server, and moves to another port', async () => {
  const stack = await newStack();
  const template = (plugged) =>
    hot({
      ...network(),
      a: port({ fixed_ips: [{ subnet: ref('subnet') }] }),
      b: port({ fixed_ips: [{ subnet: ref('subnet') }] }),
      server: server(),
      plug: os('Nova::ServerInterface', { server: ref('server'), port: ref(plugged) }),
    });
  const devices = async () => [(await stack.shown('a')).device_id, (await stack.shown('b')).device_id];
  await stack.up(template('a'));
  expect(await devices()).toEqual([stack.id('server'), '']);
  expect((await stack.up(template('b'))).replaced).toEqual(['plug']);
  expect(await devices()).toEqual(['', stack.id('server')]);
});

test('an object gets its text and its headers, and a change by hand is repaired', async () => {
  const stack = await newStack();
  const template = (more) =>
    hot({
      bucket: os('Swift::Container'),
      page: os('Swift::Object', { container: ref('bucket'), name: 'a b/é.txt', content: 'ünï', ...more }),
    });
  const [swift, path] = [stack.service('object-store'), () => `/${stack.id('bucket')}/a%20b/%C3%A9.txt`];
  await stack.up(template({ metadata: { Old_Key: 'x' }, content_disposition: 'attachment' }));
  await stack.up(template({ metadata: { owner: 'me' }, content_type: 'text/plain' }));
  const { body, headers } = await swift.request('GET', path());
  expect([body.toString(), headers['content-type'], headers['x-object-meta-owner']]).toEqual([
    'ünï',
    'text/plain',
    'me',
  ]);
  expect(Object.keys(headers).filter((name) => /old|disposition/.test(name))).toEqual([]);

  await swift.request('PUT', path(), { body: 'other', headers: { 'content-type': 'text/plain' } });
  expect(await stack.drift()).toEqual(['update page content metadata']);
  await stack.repair();
  expect((await swift.request('GET', path())).body.toString()).toBe('ünï');
});

test('an image is uploaded and shared, and the other project accepts it', async () => {
  const stack = await newStack();
  await using other = await (realCloud
    ? useCloud(`${realCloud}-other`)
    : useCloud('sandbox-other', { env: stack.target.env }));
  const [theirs, name] = [await other.session(), unique()];
  const image = os('Glance::UploadedImage', {
    name,
    data: btoa('\0\xff disk'),
    disk_format: 'raw',
    container_format: 'bare',
    visibility: 'shared',
  });
  await stack.up(
    hot({
      image,
      member: os('Glance::ImageMember', { image: ref('image'), member: (await theirs.identity()).projectId }),
    }),
  );
  const listed = () => theirs.service('image').list('/images', 'images', { query: { name } });
  expect(await listed()).toEqual([]);

  const accepted = await other.up('answer', hot({ yes: os('Glance::ImageAcceptance', { image: stack.id('image') }) }));
  expect(accepted.status, accepted.reason).toBe('CREATE_COMPLETE');
  expect(await listed()).toMatchObject([{ status: 'active', size: 7 }]);
  expect([(await other.down('answer')).status, await listed()]).toEqual(['DELETE_COMPLETE', []]);
  await stack.up(hot({ image }));
  expect(await unlessGone(theirs.service('image').get(`/images/${stack.id('image')}`))).toBeUndefined();
});

test('credentials log in with the secret that their attribute gives, until they are deleted', async () => {
  const stack = await newStack();
  const { outputs } = await stack.up(
    hot(
      { robot: os('Keystone::ApplicationCredential', { roles: ['member'] }), keys: os('Keystone::EC2Credential') },
      { id: ref('robot'), secret: attr('robot', 'secret'), access: ref('keys'), key: attr('keys', 'secret') },
    ),
  );
  const { authUrl, userId } = await (await stack.target.session()).identity();
  const identity = {
    methods: ['application_credential'],
    application_credential: { id: outputs.id, secret: outputs.secret },
  };
  const request = {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ auth: { identity } }),
  };
  const logsIn = async () => (await fetch(`${authUrl.replace(/(\/v3)?\/?$/, '/v3')}/auth/tokens`, request)).ok;
  const keys = async () =>
    (await stack.service('identity').list('/credentials', 'credentials', { query: { user_id: userId } })).map(
      ({ blob }) => JSON.parse(blob),
    );
  expect(await logsIn()).toBe(true);
  expect(await keys()).toContainEqual(expect.objectContaining({ access: outputs.access, secret: outputs.key }));
  await stack.up(hot({}));
  expect([await logsIn(), (await keys()).map(({ access }) => access).includes(outputs.access)]).toEqual([false, false]);
});
