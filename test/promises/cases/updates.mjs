// After any edit, one `up` leaves the cloud as the new template says.
import assert from 'node:assert/strict';
import { attr, hot, network, os, outputs, port, ref, server, volume } from '../world.mjs';

const routed = (gateway) => ({
  router: os('Neutron::Router', gateway ? { external_gateway_info: { network: 'public' } } : {}),
  leg: os('Neutron::RouterInterface', { router: ref('router'), subnet: ref('subnet') }),
});
const onPort = (properties) => server({ networks: [{ port: ref('port') }], user_data_format: 'RAW', ...properties });

export default {
  async 'a rule that moves into its group stays'(t) {
    const rule = { protocol: 'tcp', port_range_min: 5432, port_range_max: 5432, remote_ip_prefix: '198.51.100.0/24' };
    await t.up(
      hot({
        group: os('Neutron::SecurityGroup'),
        rule: os('Neutron::SecurityGroupRule', { security_group: ref('group'), ...rule }),
      }),
    );
    await t.up(hot({ group: os('Neutron::SecurityGroup', { rules: [rule] }) }));
    const { security_group_rules } = await t.read('neutron', `/security-groups/${await t.id('group')}`);
    assert.equal(security_group_rules.filter((each) => each.port_range_min === 5432).length, 1, 'the rule is gone');
  },
  async "a router's gateway and its floating IP go in one update"(t) {
    const address = os(
      'Neutron::FloatingIP',
      { floating_network: 'public', port_id: ref('port') },
      { depends_on: 'leg' },
    );
    await t.up(hot({ ...network('10.41.0.0/24'), ...routed(true), port: port(), address }));
    await t.up(hot({ ...network('10.41.0.0/24'), ...routed(false), port: port() }));
    assert.equal((await t.read('neutron', `/routers/${await t.id('router')}`)).external_gateway_info, null);
  },
  async 'a server that boots from a volume is replaced, on the same volume'(t) {
    const block_device_mapping_v2 = [{ volume_id: ref('root'), boot_index: 0 }];
    const stack = (user_data) =>
      hot({
        ...network('10.25.0.0/24'),
        port: port(),
        root: volume({ image: 'cirros' }),
        db: onPort({ image: undefined, block_device_mapping_v2, user_data }),
      });
    await t.up(stack('one'));
    const root = await t.id('root');
    await t.up(stack('two'));
    assert.deepEqual(
      (await t.read('cinder', `/volumes/${root}`)).attachments.map((each) => each.server_id),
      [await t.id('db')],
    );
  },
  async 'a failed replacement gives the old server its port back'(t) {
    const stack = (user_data) => hot({ ...network('10.9.0.0/24'), port: port(), db: onPort({ user_data }) });
    await t.up(stack('one'));
    const [db, address] = [await t.id('db'), await t.id('port')];
    t.gateway = ({ method, path }) =>
      method === 'POST' && path.endsWith('/servers')
        ? { status: 400, body: { badRequest: { code: 400, message: 'Not today.' } } }
        : undefined;
    assert.equal((await t.run(`up s ${t.file('t.yaml', stack('two'))} --yes`)).status, 1);
    assert.equal((await t.read('neutron', `/ports/${address}`)).device_id, db, 'the old server is off the network');
  },
  async 'a subnet is widened, or the plan refuses'(t) {
    const stack = (cidr) => hot({ ...network(cidr), ...routed(true), port: port(), db: onPort() });
    await t.up(stack('10.26.1.0/24'));
    const { status, all } = await t.run(`plan s ${t.file('t.yaml', stack('10.26.0.0/23'))}`);
    if (status === 0) await t.up(stack('10.26.0.0/23'));
    else assert.match(all, /overlap/i);
  },
  async "a server's address follows its port"(t) {
    const stack = (ip_address) =>
      hot(
        {
          ...network('10.40.0.0/24'),
          port: port({ fixed_ips: [{ subnet: ref('subnet'), ip_address }] }),
          db: onPort(),
          backend: os('Heat::Value', { value: attr('db', 'networks', ref('net'), 0) }),
        },
        { outputs: outputs({ backend: attr('backend', 'value') }) },
      );
    await t.up(stack('10.40.0.10'));
    assert.equal((await t.up(stack('10.40.0.20'))).json.outputs.backend, '10.40.0.20');
  },
  async "a server's security groups change in place, and drift sees them"(t) {
    const stack = (name) =>
      hot({
        a: os('Neutron::SecurityGroup'),
        b: os('Neutron::SecurityGroup'),
        db: server({ security_groups: [ref(name)] }),
      });
    await t.up(stack('a'));
    const db = await t.id('db');
    const [{ id }] = await t.read('neutron', `/ports?device_id=${db}`);
    await t.cloud('neutron', 'PUT', `/ports/${id}`, { port: { security_groups: [await t.id('b')] } });
    assert.equal((await t.run('drift s')).status, 3, 'drift saw nothing');
    await t.up(stack('b'));
    assert.equal(await t.id('db'), db, 'the server was replaced');
  },
  async 'L7 policies end in their positions, on a cloud that renumbers them as Octavia does'(t) {
    const policy = (position) => os('Octavia::L7Policy', { listener: ref('listener'), action: 'REJECT', position });
    const front = {
      ...network('10.28.0.0/24'),
      balancer: os('Octavia::LoadBalancer', { vip_subnet: ref('subnet') }),
      listener: os('Octavia::Listener', { loadbalancer: ref('balancer'), protocol: 'HTTP', protocol_port: 80 }),
    };
    const position = async (id) => (await t.read('octavia', `/l7policies/${id}`)).position;
    await t.up(hot(front));
    const { l7policy } = (
      await t.cloud('octavia', 'POST', '/l7policies', {
        l7policy: { listener_id: await t.id('listener'), action: 'REJECT', position: 4 },
      })
    ).json;
    assert.equal(await position(l7policy.id), 1, 'the sandbox keeps a position past the end');
    await t.cloud('octavia', 'DELETE', `/l7policies/${l7policy.id}`);
    await t.up(hot({ ...front, a: policy(4), b: policy(3), c: policy(2), d: policy(1) }));
    for (const [index, name] of ['d', 'c', 'b', 'a'].entries())
      assert.equal(await position(await t.id(name)), index + 1);
  },
  async 'every protocol name that Neutron knows is taken'(t) {
    await t.up(hot({ group: os('Neutron::SecurityGroup', { rules: [{ protocol: 'hopopt' }] }) }));
  },
  async 'an output that names a missing resource spoils only itself, as in Heat'(t) {
    const { json, all } = await t.up(
      hot(
        { v: os('Heat::Value', { value: 'one' }) },
        { outputs: outputs({ good: attr('v', 'value'), stale: ref('gone') }) },
      ),
    );
    assert.equal(json.outputs.good, 'one');
    assert.match(all, /gone/);
  },
  async 'a no-break space in the syntax is named'(t) {
    const template =
      'heat_template_version: wallaby\nparameters: {names: {type: json}}\nresources:\n  p:\n    type: OS::Neutron::Port\n    properties:\n      network: private\n      tags: {\u00a0get_param: names}\n';
    assert.match((await t.run(`validate ${t.file('t.yaml', template)}`)).all, /no-break|U\+00A0/i);
  },
};
