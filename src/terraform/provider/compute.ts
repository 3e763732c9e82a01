// The provider's resources for servers, volumes, images and clusters.
import {
  blocks,
  type Counterparts,
  type Form,
  id,
  lastPart,
  part,
  read,
  same,
  sensitive,
  stated,
} from '../counterpart.js';
import type { Attributes } from '../state.js';

/** Glance and its stores add these by themselves. */
const CLOUDS_PROPERTY = /^(os_(glance|hash)_|stores$|direct_url$|locations$)/;

function imageOf(given: Attributes): Form {
  const extras = Object.entries(given.properties ?? {}).filter(([name]) => !CLOUDS_PROPERTY.test(name));
  const properties = {
    ...same(given, 'name', 'disk_format', 'container_format', 'visibility', 'tags'),
    protected: given.protected || undefined,
    min_disk: given.min_disk_gb || undefined,
    min_ram: given.min_ram_mb || undefined,
    extra_properties: Object.fromEntries(extras),
  };
  const location = String(given.image_source_url ?? '');
  // Glance cannot log in to a URL or unpack what it fetches, as the provider can.
  if (location && !given.image_source_username && !given.decompress && !/\/\/[^/]*@/.test(location))
    return { type: 'OS::Glance::WebImage', physicalId: given.id, properties: { ...properties, location } };
  const notice = 'the template does not hold its data, so a copy needs "data".';
  return { type: 'OS::Glance::UploadedImage', physicalId: given.id, properties, ignored: ['data'], notice };
}

const volume = read('OS::Cinder::Volume');

export const compute: Counterparts = {
  compute_instance_v2: read('OS::Nova::Server', (given) => ({
    more: { admin_pass: sensitive(given.admin_pass) },
    claims: blocks(given.block_device).some(({ source_type, boot_index }) => source_type === 'image' && !boot_index)
      ? [`boot volume of ${given.id}`]
      : [],
  })),
  compute_keypair_v2: read('OS::Nova::KeyPair', ({ name, private_key }) => ({
    ids: [name],
    notice: private_key ? "its private key is only in Terraform's state. Save it first." : undefined,
  })),
  compute_servergroup_v2: read('OS::Nova::ServerGroup'),
  compute_interface_attach_v2: part(
    'instance_id',
    'OS::Nova::Server',
    stated('OS::Nova::ServerInterface', (given) => ({
      physicalId: given.id,
      properties: { server: id(given.instance_id), port: id(lastPart(given.id)) },
    })),
  ),
  compute_volume_attach_v2: read('OS::Cinder::VolumeAttachment', ({ volume_id, instance_id }) => ({
    ids: [`${volume_id} on ${instance_id}`],
  })),
  blockstorage_volume_v3: volume,

  images_image_v2: { types: ['OS::Glance::WebImage', 'OS::Glance::UploadedImage'], formOf: imageOf },
  images_image_access_v2: stated('OS::Glance::ImageMember', ({ image_id, member_id }) => ({
    physicalId: `${image_id}/${member_id}`,
    properties: { image: id(image_id), member: member_id },
  })),
  images_image_access_accept_v2: stated('OS::Glance::ImageAcceptance', ({ image_id, status }) => ({
    physicalId: `${image_id}/answer`,
    properties: { image: id(image_id), status },
  })),

  containerinfra_clustertemplate_v1: read('OS::Magnum::ClusterTemplate'),
  containerinfra_cluster_v1: read('OS::Magnum::Cluster'),
  containerinfra_nodegroup_v1: read('OS::Magnum::NodeGroup', (given) => ({ ids: [lastPart(given.id)] })),

  // The provider's versions before 3 had these too.
  blockstorage_volume_v1: volume,
  blockstorage_volume_v2: volume,
  compute_secgroup_v2: read('OS::Neutron::SecurityGroup'),
  compute_floatingip_v2: read('OS::Neutron::FloatingIP'),
  compute_floatingip_associate_v2: part('floating_ip', 'OS::Neutron::FloatingIP'),
};
