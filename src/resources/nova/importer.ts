// A project's servers and what goes with them, for `import`.
import {
  type Cloud,
  type Document,
  type Importable,
  type Importer,
  type Links,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { floatingIps, ports } from '../neutron/api.js';
import { isServers, Neighbours } from '../neutron/import/neighbours.js';
import type { Port } from '../neutron/port-settings.js';
import { byOwner, common, type Item, some, zoneOf } from '../shared/importing.js';
import { SHOWS_FLAVOR_ID } from './server/machine.js';

interface Surroundings {
  readonly near: Neighbours;
  readonly portsOn: ReadonlyMap<unknown, Port[]>;
  readonly floatingAt: ReadonlyMap<unknown, Item[]>;
  readonly groupOf: ReadonlyMap<string, Item>;
  /** Of flavors and images, by id. */
  readonly names: ReadonlyMap<unknown, unknown>;
  readonly claimed: ReadonlySet<string>;
  /** By id, the volumes that Nova is known to have made from an image that still exists. */
  readonly bootVolumes: ReadonlyMap<string, BootVolume>;
}

interface BootVolume {
  readonly image: Document;
  readonly size: unknown;
}

interface Attachment {
  readonly volumeId: string;
  readonly device: string;
  readonly delete_on_termination?: boolean;
}

const keyId = (name: unknown): string => `key pair ${name}`;
const groupKey = (port: Port): string => ((port.security_groups ?? []) as string[]).toSorted().join();

/** Nova deletes a port that it made when it detaches it, so such a port is best written as part of its server. */
function novasOwn(attached: readonly Port[], { near, claimed }: Surroundings): Port[] {
  const plain = attached.filter(
    (port) =>
      !port.name &&
      !claimed.has(port.id) &&
      port.fixed_ips.length > 0 &&
      near.chosenAddresses(port).length <= 2 &&
      !some(port.allowed_address_pairs) &&
      groupKey(port),
  );
  return plain.filter((port) => groupKey(port) === groupKey(plain[0] as Port));
}

const rootOf = ({ image }: Item, attachments: readonly Attachment[]): Attachment | undefined =>
  (image as Document).id ? undefined : attachments.toSorted((a, b) => String(a.device).localeCompare(b.device))[0];

function serverOf(server: Item, attachments: readonly Attachment[], around: Surroundings): Importable[] {
  const { near, names, floatingAt } = around;
  const macs = Object.values(server.addresses as Record<string, Document[]>)
    .flat()
    .map((each) => each['OS-EXT-IPS-MAC:mac_addr']);
  const attached = (around.portsOn.get(server.id) ?? []).toSorted(
    (a, b) => macs.indexOf(a.mac_address) - macs.indexOf(b.mac_address),
  );
  const own = novasOwn(attached, around);
  const [image, flavor] = [(server.image as Document).id, (server.flavor as Document).id];
  const root = rootOf(server, attachments);
  const group = around.groupOf.get(server.id);
  const floatingOf = (port: Port): string | undefined => floatingAt.get(port.id)?.[0]?.id;
  const volume = (links: Links, id: string): unknown => links.to(id, { kind: 'cinder.volume' });

  function nicOf(links: Links, port: Port): Document {
    if (!own.includes(port)) return { port: near.link(links, 'port', port.id) };
    const [address, ...more] = near.chosenAddresses(port);
    const floating = floatingOf(port);
    return {
      network: near.link(links, 'network', port.network_id),
      fixed_ip: more.length === 0 && links.has(address?.subnet_id) ? address?.ip_address : undefined,
      floating_ip: links.has(floating) ? near.link(links, 'floatingip', floating) : undefined,
    };
  }

  function sourceOf(links: Links, volumeId: string): Document {
    const made = around.bootVolumes.get(volumeId);
    if (!made) return { volume_id: volume(links, volumeId) };
    return { image: links.to(made.image.id, { kind: 'glance.image', name: made.image.name }), volume_size: made.size };
  }

  const whole: Importable = {
    ...common('OS::Nova::Server', 'server', server),
    absorbs: own.map(({ id }) => id),
    needs: [
      ...attached.flatMap((port) => [
        port.id,
        port.network_id,
        floatingOf(port),
        ...((port.security_groups ?? []) as string[]),
      ]),
      ...attachments.map(({ volumeId }) => volumeId),
      keyId(server.key_name),
      group?.id,
    ],
    leftOut: /^(ERROR|BUILD|.*DELETED)$/.test(String(server.status)) ? `Its status is ${server.status}.` : undefined,
    notices: ['Nova does not show its user data, so the template has none. What you add is only for new servers.'],
    properties: (links) => ({
      name: server.name,
      flavor: links.to(flavor, { kind: 'nova.flavor', name: names.get(flavor) }),
      image: links.to(image, { kind: 'glance.image', name: names.get(image) }),
      block_device_mapping_v2: root && [
        { ...sourceOf(links, root.volumeId), delete_on_termination: root.delete_on_termination || undefined },
      ],
      key_name: links.has(keyId(server.key_name))
        ? links.to(keyId(server.key_name), { kind: 'nova.keypair' })
        : links.to(server.key_name, { kind: 'nova.keypair', name: server.key_name }),
      networks: some(attached.map((port) => nicOf(links, port))) ?? [{ allocate_network: 'none' }],
      security_groups: own[0] && near.groupsOf(links, own[0]),
      scheduler_hints: group && { group: links.to(group.id, { kind: 'nova.server_group', name: group.name }) },
      availability_zone: zoneOf(server['OS-EXT-AZ:availability_zone']),
      config_drive: Boolean(server.config_drive) || undefined,
      metadata: server.metadata,
      tags: some(server.tags),
      user_data_format: 'RAW',
      user_data_update_policy: 'IGNORE',
    }),
  };
  const disks = attachments
    .filter((each) => each !== root)
    .map(
      ({ volumeId, device }): Importable => ({
        type: 'OS::Cinder::VolumeAttachment',
        noun: 'volume attachment',
        physicalId: volumeId,
        id: `${volumeId} on ${server.id}`,
        name: `${server.name} ${device?.replace('/dev/', '') ?? 'disk'}`,
        madeBy: server.id,
        joins: [server.id, volumeId],
        properties: (links) => ({
          instance_uuid: links.to(server.id, { kind: 'nova.server' }),
          volume_id: volume(links, volumeId),
          mountpoint: device,
        }),
      }),
    );
  return [whole, ...disks];
}

function keyPairOf({ name, public_key, type }: Document): Importable {
  return {
    type: 'OS::Nova::KeyPair',
    noun: 'key pair',
    physicalId: String(name),
    id: keyId(name),
    name,
    notices: ['a key pair belongs to its user, so deleting the stack takes it from their other projects too.'],
    properties: () => ({ name, public_key, type: type === 'ssh' ? undefined : type }),
  };
}

function serverGroupOf(group: Item): Importable {
  return {
    ...common('OS::Nova::ServerGroup', 'server group', group),
    properties: () => ({ name: group.name, policies: group.policies ?? [group.policy], rules: some(group.rules) }),
  };
}

async function namesOf(cloud: Cloud, servers: readonly Item[]): Promise<Map<unknown, unknown>> {
  const ids = new Set(servers.flatMap(({ image }) => (image as Partial<Item>).id ?? []));
  const images = Array.from(ids, (id) => unlessGone(cloud.service('image').get(`/images/${segment(id)}`)));
  const all = [...(await cloud.service('compute').list('/flavors', 'flavors')), ...(await Promise.all(images))];
  return new Map(all.map((each) => [each?.id, each?.name]));
}

async function bootVolumeOf(cloud: Cloud, id: string): Promise<BootVolume | undefined> {
  const { volume } = await cloud.service('block-storage').get<{ volume: Document }>(`/volumes/${segment(id)}`);
  const imageId = (volume.volume_image_metadata as Partial<Record<string, string>> | undefined)?.image_id;
  const image = imageId && (await unlessGone(cloud.service('image').get(`/images/${segment(imageId)}`)));
  return image ? { image, size: volume.size } : undefined;
}

/** The claim `boot volume of SERVER` says that Nova made that server's first disk from an image. */
async function list(cloud: Cloud, claimed: ReadonlySet<string>): Promise<Importable[]> {
  const nova = cloud.service('compute');
  const [servers, keys, groups, near] = await Promise.all([
    nova.list<Item>('/servers/detail', 'servers', { microversion: SHOWS_FLAVOR_ID }),
    nova.list<{ keypair: Document }>('/os-keypairs', 'keypairs'),
    nova.list<Item>('/os-server-groups', 'server_groups'),
    Neighbours.of(cloud),
  ]);
  const around = {
    near,
    portsOn: byOwner((near.own(ports) as Port[]).filter(isServers), 'device_id'),
    floatingAt: byOwner(near.own(floatingIps), 'port_id'),
    groupOf: new Map(groups.flatMap((group) => (group.members as string[]).map((id) => [id, group] as const))),
    names: await namesOf(cloud, servers),
    claimed,
    bootVolumes: new Map<string, BootVolume>(),
  };
  const found = servers.map(async (server) => {
    const path = `/servers/${segment(server.id)}/os-volume_attachments`;
    const hasDisks = some(server['os-extended-volumes:volumes_attached']);
    const attachments = hasDisks ? await nova.list<Attachment>(path, 'volumeAttachments') : [];
    const root = claimed.has(`boot volume of ${server.id}`) ? rootOf(server, attachments) : undefined;
    const made = root && (await bootVolumeOf(cloud, root.volumeId));
    if (root && made) around.bootVolumes.set(root.volumeId, made);
    return serverOf(server, attachments, around);
  });
  return [
    ...keys.map(({ keypair }) => keyPairOf(keypair)),
    ...groups.map(serverGroupOf),
    ...(await Promise.all(found)).flat(),
  ];
}

export const importer: Importer = { service: 'compute', list };
