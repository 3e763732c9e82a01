// The resources of a VNF descriptor's nodes (ETSI SOL001).
import { type Data, numberOf } from '../read/data.js';
import type { Doc } from '../read/doc.js';
import { volumeSize } from '../solve/sizing.js';
import { type Node, serverOf } from '../topology/entities.js';
import { switchFlag } from '../topology/inputs.js';
import { writtenAt } from '../topology/members.js';
import { allowOnly, bootVolumeOf, refuseAll, softwareImageOf, storagesOf } from '../topology/nfv.js';
import { operationsOf } from '../topology/operations.js';
import { fixedDoc, property } from '../topology/properties.js';
import { parameter, resource } from './hot.js';
import { linked, type Networks } from './networks.js';
import type { Servers } from './servers.js';
import { usersOf, volumeId } from './storage.js';
import type { Writer } from './writer.js';

const IP_VERSIONS = new Map([
  ['ipv4', 4],
  ['ipv6', 6],
]);
const LIMITS = 'limit_bitrates';

/** Edition 2 has the text itself, and later ones a structure. */
function userDataOf(vdu: Node): Data | undefined {
  const given = property(vdu, 'boot_data');
  const written = writtenAt(vdu, 'boot_data');
  if (!(given instanceof Map) || !written) return given;
  written.only('content_or_file_data').get('content_or_file_data').only('content');
  const data = given.get('content_or_file_data');
  return data instanceof Map ? data.get('content') : undefined;
}

export class NfvResources {
  constructor(
    private readonly writer: Writer,
    private readonly networks: Networks,
    private readonly servers: Servers,
  ) {}

  /** Gives the resources after which the node is ready. */
  add(node: Node, after: readonly string[]): readonly string[] {
    if (node.kind === 'server') return [this.addVdu(node, after)];
    if (node.kind === 'volume') return [this.addStorage(node, after)];
    return node.kind === 'port' ? [this.addConnectionPoint(node, after)] : this.addLink(node, after);
  }

  /** A parameter for what the descriptor leaves to whoever deploys it. */
  private open(name: string, description: string, doc: Doc): Data {
    const { hot, scope } = this.writer;
    hot.parameters.set(name, { body: { type: 'string', description, default: scope.world.given.get(name) }, doc });
    return parameter(name);
  }

  private addVdu(node: Node, after: readonly string[]): string {
    const { writer } = this;
    allowOnly(node, 'name', 'vdu_profile', 'sw_image_data', 'boot_order', 'boot_data');
    const { flavor = 'any', image = 'any' } = writer.solved.sizes.get(node) ?? {};
    const boot = bootVolumeOf(node);
    const disks = storagesOf(node).map((each) => ({
      volume_id: volumeId(writer, each),
      boot_index: each === boot ? 0 : -1,
    }));
    const runsOperations = writer.solved.nodes.some((each) => serverOf(each) === node && operationsOf(each).size > 0);
    const properties = {
      name: property(node, 'name'),
      flavor,
      image: boot ? undefined : image,
      block_device_mapping_v2: disks.length > 0 ? disks : undefined,
      ...this.servers.surroundingsOf(node),
      user_data: userDataOf(node),
      user_data_format: runsOperations ? 'SOFTWARE_CONFIG' : 'RAW',
    };
    return writer.add(node, '', 'OS::Nova::Server', properties, { after });
  }

  private addStorage(node: Node, after: readonly string[]): string {
    const { writer } = this;
    allowOnly(node, 'virtual_block_storage_data', 'sw_image_data');
    const data = fixedDoc(node, 'virtual_block_storage_data');
    refuseAll(data.get('vdu_storage_requirements'));
    if (data.get('rdma_enabled').value === true)
      node.scope.world.findings.warn(
        data.get('rdma_enabled'),
        'Cinder cannot be asked for RDMA, so this has no effect',
      );
    const users = usersOf(writer, node);
    if (users.length > 1) node.doc.unsupported('block storage that several VDUs share');
    const image = softwareImageOf(node) && (writer.solved.sizes.get(node)?.image ?? 'any');
    return writer.add(
      node,
      '',
      'OS::Cinder::Volume',
      { size: volumeSize(node) ?? 1, image },
      { after },
      users[0] ?? null,
    );
  }

  private addConnectionPoint(node: Node, after: readonly string[]): string {
    const { writer, networks } = this;
    allowOnly(node, 'layer_protocols', 'role', 'order', 'vnic_type', 'protocol');
    const [link, vdu] = [linked(node, 'network.LinksTo'), linked(node, 'network.BindsTo')];
    if (link && link.kind !== 'network')
      node.doc.unsupported('a connection point that is linked to other than a network');
    const outside = `${node.name}_network`;
    const network = link
      ? networks.idOf(link)
      : writer.scope.world.given.has(outside)
        ? this.open(outside, `The network of ${node.name}.`, node.doc)
        : writer.setting('private_network', node.doc);
    const addresses = fixedDoc(node, 'protocol')
      .items()
      .flatMap((each) => each.get('address_data').items())
      .map((each) => each.get('l3_address_data'));
    for (const address of addresses) {
      refuseAll(address.get('floating_ip_activated'));
      if ((numberOf(address.get('number_of_ip_address').value) ?? 1) > 1)
        address.unsupported('several addresses on one connection point');
    }
    const fixed = addresses
      .flatMap((each) => each.get('fixed_ip_address').items())
      .map((each) => ({ ip_address: each.text() }));
    const rules = writer.solved.policies.securityRules.get(node);
    const group = rules && writer.add(node, 'security_group', 'OS::Neutron::SecurityGroup', { rules }, {}, null);
    const properties = {
      network,
      fixed_ips: fixed.length > 0 ? fixed : undefined,
      'binding:vnic_type': fixedDoc(node, 'vnic_type').optionalText()?.replace('virtio', 'normal'),
      security_groups: group && [resource(group)],
    };
    return writer.add(node, '', 'OS::Neutron::Port', properties, { after }, vdu ?? null);
  }

  /** A QoS policy that holds each port of the link to its greatest bitrate. */
  private addBitrateLimit(node: Node, profile: Doc): Data | undefined {
    const { writer } = this;
    const leaf = profile.get('max_bitrate_requirements').get('leaf');
    const bits = writer.solved.policies.bitrates.get(node) ?? numberOf(leaf.value);
    if (!bits) return undefined;
    const asked = switchFlag(node.scope, LIMITS, 'Whether QoS policies limit the bitrates of virtual links.', leaf);
    if (asked === undefined)
      node.scope.world.findings.warn(
        leaf,
        'This bitrate is not enforced, since by default only administrators may make QoS policies',
        `If you may, give -P ${LIMITS}=true. With false, this warning goes.`,
      );
    if (!asked) return undefined;
    const policy = resource(writer.add(node, 'qos_policy', 'OS::Neutron::QoSPolicy', {}, { doc: leaf }));
    writer.add(
      node,
      'bandwidth',
      'OS::Neutron::QoSBandwidthLimitRule',
      { policy, max_kbps: Math.ceil(bits / 1000) },
      { doc: leaf },
    );
    return policy;
  }

  private addSubnet(node: Node, protocol: string, data: Doc | undefined): string {
    const part = (name: string): Data | undefined => data?.get(name).value;
    data?.only(...'name ip_version cidr gateway_ip dhcp_enabled ipv6_address_mode ip_allocation_pools'.split(' '));
    const suffix = protocol === 'ipv6' ? '_ipv6' : '';
    const pools = data?.get('ip_allocation_pools').items() ?? [];
    const properties = {
      network: resource(this.writer.nameOf(node)),
      name: part('name'),
      ip_version: IP_VERSIONS.get(protocol),
      cidr: part('cidr') ?? this.open(`${node.name}${suffix}_cidr`, `The addresses of ${node.name}.`, node.doc),
      gateway_ip: part('gateway_ip'),
      enable_dhcp: part('dhcp_enabled'),
      ipv6_address_mode: part('ipv6_address_mode'),
      allocation_pools:
        pools.length > 0
          ? pools.map((each) => ({
              start: each.get('start_ip_address').text(),
              end: each.get('end_ip_address').text(),
            }))
          : undefined,
    };
    return this.writer.add(node, `subnet${suffix}`, 'OS::Neutron::Subnet', properties, { doc: data });
  }

  private addLink(node: Node, after: readonly string[]): string[] {
    allowOnly(node, 'connectivity_type', 'vl_profile');
    const profile = fixedDoc(node, 'vl_profile');
    refuseAll(profile.get('qos'));
    const protocols = fixedDoc(node, 'connectivity_type').get('layer_protocols').items();
    for (const each of protocols)
      if (each.text() !== 'ethernet' && !IP_VERSIONS.has(each.text()))
        each.unsupported(`the layer protocol ${each.text()}`);
    const layers = profile.get('virtual_link_protocol_data').items();
    const layer = (key: string): Doc[] => layers.map((each) => each.get(key)).filter(({ isSet }) => isSet);
    const [l2] = layer('l2_protocol_data');
    l2?.only('name', 'network_type', 'physical_network', 'segmentation_id', 'mtu', 'vlan_transparent');
    const specs = Object.entries({
      'provider:network_type': l2?.get('network_type').value,
      'provider:physical_network': l2?.get('physical_network').value,
      'provider:segmentation_id': l2?.get('segmentation_id').value,
      mtu: l2?.get('mtu').value,
      vlan_transparent: l2?.get('vlan_transparent').value || undefined,
    }).filter(([, value]) => value !== undefined);
    const properties = {
      name: l2?.get('name').value,
      qos_policy: this.addBitrateLimit(node, profile),
      value_specs: specs.length > 0 ? new Map(specs) : undefined,
    };
    const network = this.writer.add(node, '', 'OS::Neutron::Net', properties, { after });
    const described = layer('l3_protocol_data').map((each) => [each.get('ip_version').text(), each] as const);
    const undescribed = protocols
      .map((each) => each.text())
      .filter((name) => IP_VERSIONS.has(name) && !described.some(([each]) => each === name));
    const subnets = [
      ...described.map(([protocol, data]) => this.addSubnet(node, protocol, data)),
      ...undescribed.map((protocol) => this.addSubnet(node, protocol, undefined)),
    ];
    if (subnets[0]) this.networks.noteSubnet(node, subnets[0]);
    return subnets.length > 0 ? subnets : [network];
  }
}
