import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { describeTypes } from '../../src/runtime/index.js';
import { COUNTERPARTS, LOOKUP_KINDS } from '../../src/terraform/index.js';
import { startSandbox, useCloud } from '../../src/testing/index.js';
import { hot, os, ref } from '../support/templates.js';
import { changingCalls, driftOf, handoversOf, idsOf, inventory } from './support.js';
import { FORMS, OUTSIDE } from './terraform-forms.js';

const managed = (type, name, attributes, instance = {}, module = undefined) => ({
  module,
  mode: 'managed',
  type: type.includes('random') ? type : `openstack_${type}`,
  name,
  instances: [{ attributes, ...instance }],
});

/** Makes the resources and forgets them, so that they stand for what Terraform has made. */
async function deployed(sandbox, resources) {
  const made = await sandbox.up('site', hot(resources));
  expect(made.status, made.reason).toBe('CREATE_COMPLETE');
  await handoversOf(sandbox).abandon('site');
  const folder = join(sandbox.runtime.folder, 'shop');
  return {
    ids: idsOf(made),
    folder,
    files: () =>
      Object.fromEntries(readdirSync(folder).map((file) => [file, readFileSync(join(folder, file), 'utf8')])),
    adopt(state, ...flags) {
      writeFileSync(
        join(sandbox.runtime.folder, 'state.json'),
        `\ufeff${JSON.stringify({ version: 4, ...state })}\r\n`,
      );
      return sandbox.spawn('adopt', 'shop', '--from-terraform', 'state.json', '--out', 'shop', ...flags).finished;
    },
    plan: async (file) =>
      JSON.parse((await sandbox.spawn('plan', 'shop', `shop/${file}`, '--json').finished).stdout).changes,
  };
}

const SITE = {
  theirs: os('Neutron::Net', { name: 'shared by hand' }),
  subnet: os('Neutron::Subnet', { network: ref('theirs'), cidr: '10.70.0.0/24' }),
  router: os('Neutron::Router', { external_gateway_info: { network: 'public' } }),
  leg: os('Neutron::RouterInterface', { router: ref('router'), subnet: ref('subnet') }),
  port: os('Neutron::Port', {
    network: ref('theirs'),
    fixed_ips: [{ subnet: ref('subnet') }],
    value_specs: { name: '' },
  }),
  ip: os('Neutron::FloatingIP', { floating_network: 'public', port_id: ref('port') }),
  server: os('Nova::Server', {
    name: 'web',
    image: 'cirros',
    flavor: 'm1.tiny',
    networks: [{ port: ref('port') }],
    metadata: { token: 'planted token' },
  }),
  volume: os('Cinder::Volume', { size: 1 }),
  plug: os('Cinder::VolumeAttachment', { instance_uuid: ref('server'), volume_id: ref('volume') }),
};

function stateOf(ids, address, server = {}) {
  const token = [
    { type: 'get_attr', value: 'metadata' },
    { type: 'index', value: { value: 'token', type: 'string' } },
  ];
  const web = { id: ids.server, name: 'web', metadata: { token: 'planted token' }, ...server };
  return {
    outputs: {
      url: { value: `http://${address}:80/` },
      ids: { value: [ids.volume] },
      key: { value: 'planted key', sensitive: true },
    },
    resources: [
      { ...managed('networking_network_v2', 'shared', { id: ids.theirs, name: 'shared by hand' }), mode: 'data' },
      managed('networking_router_v2', 'edge', { id: ids.router }, {}, 'module.net'),
      managed(
        'networking_router_interface_v2',
        'leg',
        { router_id: ids.router, subnet_id: ids.subnet },
        {},
        'module.net',
      ),
      managed('networking_port_v2', 'nic', { id: ids.port }, { index_key: 0 }),
      managed('networking_floatingip_v2', 'ip', { id: ids.ip, address }),
      managed('compute_instance_v2', 'web', web, { index_key: "it's a", sensitive_attributes: [token] }, 'module.app'),
      managed('blockstorage_volume_v2', 'data', { id: ids.volume }),
      managed('compute_volume_attach_v2', 'plug', { instance_id: ids.server, volume_id: ids.volume }),
      managed('identity_project_v3', 'team', { id: 'p' }),
      managed('random_password', 'key', { id: 'none' }),
    ],
  };
}

const addressIn = async (sandbox) => (await sandbox.list('floatingips'))[0].floating_ip_address;

test.for([['template.yaml'], ['template.ts', '--typescript']])(
  'exactly what a state manages is adopted as %s, under its names and without its secrets',
  async ([root, ...flags]) => {
    await using sandbox = await startSandbox();
    const { ids, files, adopt, plan } = await deployed(sandbox, SITE);
    const [address, calls] = [await addressIn(sandbox), changingCalls(sandbox)];
    const { code, stdout, stderr } = await adopt(stateOf(ids, address), ...flags);
    expect(code, stderr).toBe(0);
    expect(stderr).toContain(`'module.app.openstack_compute_instance_v2.web["it'\\''s a"]'`);
    expect(stderr.match(/Left to Terraform: \w+/g)).toHaveLength(2);
    expect(Object.keys(files()).sort()).toEqual(['app.yaml', 'net.yaml', root]);
    expect(JSON.stringify(files())).not.toMatch(new RegExp(`planted|${address}|${ids.theirs}`));
    expect(stdout + stderr).not.toContain('planted');
    const shown = await sandbox.show('shop');
    expect(Object.keys(idsOf(shown)).sort()).toEqual(
      'app/web/it_s_a data ip net/edge net/leg nic plug shared'.split(' '),
    );
    expect(shown.outputs).toEqual({ url: `http://${address}:80/`, ids: [ids.volume], key: 'planted key' });
    expect([await plan(root), await driftOf(sandbox, 'shop'), calls]).toEqual([[], [], []]);

    expect(await sandbox.down('shop')).toMatchObject({ status: 'DELETE_COMPLETE' });
    expect((await inventory(sandbox)).filter((id) => Object.values(ids).includes(id))).toEqual(
      [ids.theirs, ids.subnet].sort(),
    );
  },
);

test('user data that is added later replaces nothing', async () => {
  await using sandbox = await startSandbox();
  const { ids, folder, files, adopt, plan } = await deployed(sandbox, SITE);
  await adopt(stateOf(ids, await addressIn(sandbox)));
  writeFileSync(join(folder, 'app.yaml'), files()['app.yaml'].replace(/( +)user_data_format/, '$1user_data: echo\n$&'));
  expect((await plan('template.yaml')).at(-1)).toMatchObject({
    path: 'app/web/it_s_a',
    action: 'update',
    impact: null,
  });
});

test('a state that is out of date or of another project adopts nothing, and leaves no file', async () => {
  await using sandbox = await startSandbox();
  const { ids, folder, files, adopt } = await deployed(sandbox, SITE);
  const state = stateOf(ids, await addressIn(sandbox));
  const more = (...row) => ({ ...state, resources: [...state.resources, managed(...row)] });
  for (const [given, cause] of [
    [stateOf({ ...ids, ip: 'gone' }, '203.0.113.9'), /openstack_networking_floatingip_v2\.ip.*out of date/],
    [stateOf(ids, '203.0.113.9', { name: 'earlier' }), /out of date.*has another name/],
    [more('networking_network_v2', 'far', { id: 'n', tenant_id: 'a1' }), /another project.*belongs to a1/],
    [
      more('objectstorage_object_v1', 'page', { container_name: 'a', name: 'b' }),
      /"page" cannot be adopted.*not found/,
    ],
  ]) {
    const { code, stderr } = await adopt(given);
    expect([code, stderr]).toEqual([1, expect.stringMatching(cause)]);
    expect([existsSync(folder) ? files() : {}, await sandbox.stacks.list()]).toEqual([{}, []]);
  }
});

test("each resource of the provider's version 3 is adopted with no plan and no drift, and deleted", async () => {
  // Most clouds keep QoS policies and BGP VPNs for their administrators.
  await using sandbox = await startSandbox({ user: 'admin' });
  await using other = await useCloud('sandbox-other', { env: sandbox.env });
  const [own, giver] = [await sandbox.session(), await other.session()];
  const { projectId: project } = await own.identity();
  const { bgpvpn } = await own.service('network').post('/bgpvpn/bgpvpns', { bgpvpn: { name: 'office' } });
  const { id: gift } = await giver.service('image').post('/images', { visibility: 'shared' });
  await giver.service('image').post(`/images/${gift}/members`, { member: project });
  await own.service('image').put(`/images/${gift}/members/${project}`, { status: 'accepted' });
  const made = FORMS.filter(([, , resource]) => resource);
  const { ids, files, adopt, plan } = await deployed(sandbox, {
    ...OUTSIDE,
    ...Object.fromEntries(made.map(([name, , resource]) => [name, resource])),
  });
  const tiny = sandbox.cloud.list('flavors').find(({ name }) => name === 'm1.tiny').id;
  const known = { ...ids, project, gift, tiny, office: bgpvpn.id };
  const resources = FORMS.map(([name, type, , attributes]) =>
    managed(type, name, { id: ids[name], ...attributes?.(known) }),
  );
  const calls = changingCalls(sandbox);

  const { code, stdout, stderr } = await adopt({ resources }, '--json');
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout).left).toEqual([]);
  const text = files()['template.yaml'];
  expect(text + stdout + stderr).not.toContain('planted');
  expect(made.filter(([name]) => ids[name].length > 30 && text.includes(ids[name]))).toEqual([]);
  expect(load(text).resources).toMatchObject({
    page: { properties: { container: ref('bucket') } },
    bundle: { properties: { certificate_ref: ref('token') } },
    tuning: { properties: { values: { max_connections: 20 } } },
    sent: { lifecycle: { ignore: ['data'] } },
  });
  const adopted = Object.values(idsOf(await sandbox.show('shop')));
  expect(made.filter(([name]) => name !== 'lent' && !adopted.includes(ids[name]))).toEqual([]);
  // Manila lists a share's access rules only in answer to a POST.
  expect([
    await plan('template.yaml'),
    await driftOf(sandbox, 'shop'),
    calls.filter((call) => !/shares\/.*action/.test(call)),
  ]).toEqual([[], [], []]);
  const { status, reason } = await sandbox.down('shop');
  expect(status, reason).toBe('DELETE_COMPLETE');
  expect((await inventory(sandbox)).filter((id) => Object.values(ids).includes(id))).toHaveLength(5);
});

test('the table names only types and kinds that exist, and each form that is adopted has a row in the test above', () => {
  const types = new Map(describeTypes().map((type) => [type.name, type]));
  expect([...COUNTERPARTS.values()].flatMap((each) => each.types).filter((type) => !types.has(type))).toEqual([]);
  const kinds = types.get('Convect::Lookup').properties[0].constraints.join();
  expect([...LOOKUP_KINDS.values()].filter((kind) => !new RegExp(`\\b${kind}\\b`).test(kinds))).toEqual([]);
  const untested = [...COUNTERPARTS].filter(
    ([name, { formOf, partOf }]) => (formOf || partOf) && !FORMS.some(([, type]) => name === `openstack_${type}`),
  );
  expect(
    untested.map(([name]) => name).filter((name) => !/volume_v[12]|compute_(secgroup|floatingip)/.test(name)),
  ).toEqual([]);
});
