#!/usr/bin/env node
// One real stack's life, from the command line, on Convect, on OpenTofu with its OpenStack provider, or as bare calls.
// Usage: OS_CLOUD=NAME cloud.js convect|opentofu|bare SERVERS. README.md says where the programs come from.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { bareCalls } from './bare-calls.js';

const [tool, size] = process.argv.slice(2);
const servers = Array.from({ length: Number(size) }, (_, n) => n);
const cwd = mkdtempSync(join(tmpdir(), 'bench-'));
const label = (n, rev) => (n === 0 ? `rev${rev}` : 'same');

function hot(rev) {
  const ref = (name) => ({ get_resource: name });
  const of = (type, properties, more) => ({ type: `OS::${type}`, properties, ...more });
  const unit = (n) => ({
    [`port${n}`]: of('Neutron::Port', {
      network: ref('net'),
      fixed_ips: [{ subnet: ref('subnet') }],
      security_groups: [ref('firewall')],
    }),
    [`volume${n}`]: of('Cinder::Volume', { size: 1 }),
    [`server${n}`]: of('Nova::Server', {
      image: 'cirros',
      flavor: 'm1.tiny',
      networks: [{ port: ref(`port${n}`) }],
      metadata: { label: label(n, rev) },
      user_data_format: 'RAW',
    }),
    [`attachment${n}`]: of('Cinder::VolumeAttachment', {
      instance_uuid: ref(`server${n}`),
      volume_id: ref(`volume${n}`),
    }),
    [`address${n}`]: of(
      'Neutron::FloatingIP',
      { floating_network: 'public', port_id: ref(`port${n}`) },
      { depends_on: 'uplink' },
    ),
  });
  const shared = {
    net: of('Neutron::Net', {}),
    subnet: of('Neutron::Subnet', { network: ref('net'), cidr: '10.90.0.0/20' }),
    router: of('Neutron::Router', { external_gateway_info: { network: 'public' } }),
    uplink: of('Neutron::RouterInterface', { router: ref('router'), subnet: ref('subnet') }),
    firewall: of('Neutron::SecurityGroup', {}),
    ssh: of('Neutron::SecurityGroupRule', {
      security_group: ref('firewall'),
      protocol: 'tcp',
      port_range_min: 22,
      port_range_max: 22,
    }),
  };
  return { heat_template_version: '2021-04-16', resources: Object.assign(shared, ...servers.map(unit)) };
}

function terraform(rev) {
  const id = (type, name) => `\${openstack_${type}.${name}.id}`;
  const each = (make) => Object.fromEntries(servers.map((n) => [`r${n}`, make(n)]));
  const [net, subnet, router, firewall] = ['network', 'subnet', 'router', 'secgroup'].map((type) =>
    id(`networking_${type}_v2`, 'it'),
  );
  const port = (n) => id('networking_port_v2', `r${n}`);
  return {
    terraform: { required_providers: { openstack: { source: 'registry.terraform.io/hashicorp/openstack' } } },
    data: { openstack_networking_network_v2: { public: { name: 'public' } } },
    resource: {
      openstack_networking_network_v2: { it: { name: 'bench' } },
      openstack_networking_subnet_v2: { it: { network_id: net, cidr: '10.90.0.0/20' } },
      openstack_networking_router_v2: {
        it: { external_network_id: '${data.openstack_networking_network_v2.public.id}' },
      },
      openstack_networking_router_interface_v2: { it: { router_id: router, subnet_id: subnet } },
      openstack_networking_secgroup_v2: { it: { name: 'bench' } },
      openstack_networking_secgroup_rule_v2: {
        it: {
          security_group_id: firewall,
          direction: 'ingress',
          ethertype: 'IPv4',
          protocol: 'tcp',
          port_range_min: 22,
          port_range_max: 22,
        },
      },
      openstack_networking_port_v2: each(() => ({
        network_id: net,
        fixed_ip: [{ subnet_id: subnet }],
        security_group_ids: [firewall],
      })),
      openstack_blockstorage_volume_v3: each(() => ({ size: 1 })),
      openstack_compute_instance_v2: each((n) => ({
        name: `bench-${n}`,
        image_name: 'cirros',
        flavor_name: 'm1.tiny',
        network: [{ port: port(n) }],
        metadata: { label: label(n, rev) },
      })),
      openstack_compute_volume_attach_v2: each((n) => ({
        instance_id: id('compute_instance_v2', `r${n}`),
        volume_id: id('blockstorage_volume_v3', `r${n}`),
      })),
      openstack_networking_floatingip_v2: each((n) => ({
        pool: 'public',
        port_id: port(n),
        depends_on: ['openstack_networking_router_interface_v2.it'],
      })),
    },
  };
}

const command =
  (program, ...fixed) =>
  (...args) =>
    execFileSync(program, [...args, ...fixed], { cwd, stdio: 'pipe', encoding: 'utf8', maxBuffer: 2 ** 30 });

async function timed(step) {
  const started = performance.now();
  await step();
  return Number(((performance.now() - started) / 1000).toFixed(2));
}

// `check` reads the whole cloud and fails if it differs from the files. OpenTofu's other steps read it too.
const tools = {
  convect() {
    const run = command(process.env.CONVECT ?? 'convect', '--state', join(cwd, 'state'));
    return {
      write: (rev) => writeFileSync(join(cwd, 'stack.json'), JSON.stringify(hot(rev))),
      apply: () => run('up', 'bench', 'stack.json', '--yes'),
      check: () => run('plan', 'bench', 'stack.json', '--refresh', '--check'),
      destroy: () => run('down', 'bench', '--yes'),
    };
  },
  opentofu() {
    const run = command(process.env.TOFU ?? 'tofu', '-no-color');
    const write = (rev) => writeFileSync(join(cwd, 'main.tf.json'), JSON.stringify(terraform(rev)));
    const parallel = `-parallelism=${process.env.PARALLELISM ?? 10}`;
    write(0);
    run('init', `-plugin-dir=${process.env.TOFU_PLUGINS}`);
    return {
      write,
      apply: () => run('apply', '-auto-approve', parallel),
      check: () => run('plan', '-detailed-exitcode', parallel),
      destroy: () => run('destroy', '-auto-approve', parallel),
    };
  },
  async bare() {
    const { create, change, ...rest } = await bareCalls(servers.length);
    let revision;
    function write(rev) {
      revision = rev;
    }
    return { write, apply: () => (revision === 0 ? create() : change()), ...rest };
  },
};

const { write, apply, check, destroy, close } = await tools[tool]();
const figures = { tool, servers: servers.length };
try {
  write(0);
  figures.create = await timed(apply);
  figures.check = await timed(check);
  write(1);
  figures.one_change = await timed(apply);
} finally {
  figures.delete = await timed(destroy);
}
await close?.();
console.log(JSON.stringify(figures));
rmSync(cwd, { recursive: true });
