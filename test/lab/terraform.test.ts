// A deployment that OpenTofu has built with the real provider is adopted. TOFU and TOFU_PLUGINS are as in bench/README.md.
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { useCloud } from '../../src/testing/index.js';
import { driftOf } from '../adoption/support.js';
import { COMMAND, folderWith } from '../api/support.js';
import { realCloud } from '../support/target.js';

const { TOFU, TOFU_PLUGINS } = process.env;
const PROVIDER = `terraform {
  required_providers { openstack = { source = "registry.terraform.io/hashicorp/openstack" } }
}`;
const MODULE = `${PROVIDER}
resource "openstack_networking_network_v2" "lan" { name = "tofu-lan" }
resource "openstack_networking_subnet_v2" "range" {
  network_id  = openstack_networking_network_v2.lan.id
  cidr        = "10.81.0.0/24"
  enable_dhcp = false
}
output "subnet" { value = openstack_networking_subnet_v2.range }
`;
const ROOT = `${PROVIDER}
module "net" { source = "./net" }
data "openstack_networking_network_v2" "public" { name = "public" }
resource "openstack_networking_router_v2" "edge" { external_network_id = data.openstack_networking_network_v2.public.id }
resource "openstack_networking_router_interface_v2" "leg" {
  router_id = openstack_networking_router_v2.edge.id
  subnet_id = module.net.subnet.id
}
resource "openstack_networking_secgroup_v2" "open" { name = "tofu-open" }
resource "openstack_networking_secgroup_rule_v2" "port" {
  for_each          = { ssh = 22, web = 80 }
  security_group_id = openstack_networking_secgroup_v2.open.id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = each.value
  port_range_max    = each.value
}
resource "openstack_networking_port_v2" "nic" {
  name               = "tofu-nic"
  network_id         = module.net.subnet.network_id
  security_group_ids = [openstack_networking_secgroup_v2.open.id]
}
resource "openstack_networking_floatingip_v2" "ip" {
  pool       = "public"
  port_id    = openstack_networking_port_v2.nic.id
  depends_on = [openstack_networking_router_interface_v2.leg]
}
resource "openstack_compute_instance_v2" "web" {
  count       = 1
  name        = "tofu-web"
  image_name  = "cirros"
  flavor_name = "m1.tiny"
  user_data   = "#!/bin/sh"
  metadata    = { token = sensitive("planted") }
  network { port = openstack_networking_port_v2.nic.id }
}
resource "openstack_blockstorage_volume_v3" "data" { size = 1 }
resource "openstack_compute_volume_attach_v2" "plug" {
  instance_id = openstack_compute_instance_v2.web[0].id
  volume_id   = openstack_blockstorage_volume_v3.data.id
}
output "address" { value = openstack_networking_floatingip_v2.ip.address }
`;

test.runIf(TOFU)(
  'what OpenTofu built has no plan and no drift, takes an edit in place, and is deleted',
  async () => {
    const cwd = folderWith({ 'main.tf': ROOT });
    mkdirSync(join(cwd, 'net'));
    writeFileSync(join(cwd, 'net/main.tf'), MODULE);
    const run = (...[program, ...words]) =>
      promisify(execFile)(program, words, { cwd, env: { ...process.env, OS_CLOUD: realCloud } });
    await run(TOFU, 'init', `-plugin-dir=${TOFU_PLUGINS}`);
    await run(TOFU, 'apply', '-auto-approve');
    writeFileSync(join(cwd, 'shown.json'), (await run(TOFU, 'show', '-json')).stdout);

    const target = await useCloud(realCloud);
    onTestFinished(() => target.close(), 120_000);
    async function adopt(state, out, ...flags) {
      const words = [
        'adopt',
        'tofu',
        '--from-terraform',
        state,
        '--out',
        out,
        '--state',
        target.runtime.folder,
        '--json',
      ];
      const { stdout } = await run(process.execPath, COMMAND, ...words, ...flags);
      return { ...JSON.parse(stdout), text: readFileSync(join(cwd, out, 'template.yaml'), 'utf8') };
    }
    const shown = await adopt('shown.json', 'dry', '--dry-run');
    const { text, taken, left } = await adopt('terraform.tfstate', 'real');
    expect([text, left]).toEqual([shown.text, []]);
    expect(text).not.toContain('planted');
    await run(TOFU, 'state', 'rm', ...taken);
    expect((await run(TOFU, 'state', 'list')).stdout.trim()).toBe('data.openstack_networking_network_v2.public');

    expect([await target.changes('tofu', text), await driftOf(target, 'tofu')]).toEqual([[], []]);
    const edited = text.replace('name: tofu-web', 'name: renamed');
    expect(await target.changes('tofu', edited)).toMatchObject([{ path: 'web_0', action: 'update' }]);
    expect(await target.up('tofu', edited)).toMatchObject({ status: 'UPDATE_COMPLETE' });
    expect(await target.down('tofu')).toMatchObject({ status: 'DELETE_COMPLETE' });
  },
  600_000,
);
