import { type CheckContext, type Cloud, type ComputeFlavor, LookupFailed, unlessGone } from '../../../plugin/index.js';
import { images } from '../../glance/api.js';
import { securityGroupIds } from '../../neutron/api.js';
import { atMostOne, isSet, known, knownItems, mayBeSet } from '../../shared/checks.js';
import { readOnce } from '../../shared/finder.js';
import { type Limits, limitsOf } from '../../shared/quota.js';
import { checkOffered } from '../../software/transports.js';
import { flavors } from '../api.js';
import { isRootDevice } from './disks.js';
import type { Properties } from './properties.js';

type Check = CheckContext<Properties>;

function checkDisks(context: Check): void {
  const { properties, report } = context;
  atMostOne(context, 'block_device_mapping', 'block_device_mapping_v2');
  const older = knownItems(properties.block_device_mapping);
  for (const [{ volume_id, snapshot_id }, index] of older) {
    if ((isSet(volume_id) && isSet(snapshot_id)) || !(volume_id || snapshot_id)) {
      report.error(['block_device_mapping', index], 'A disk needs either "volume_id" or "snapshot_id".');
    }
  }
  const disks = knownItems(properties.block_device_mapping_v2);
  for (const [disk, index] of disks) {
    const sources = [
      disk.volume_id,
      disk.snapshot_id,
      disk.image,
      disk.swap_size,
      disk.ephemeral_size || disk.ephemeral_format,
    ];
    if (sources.filter(isSet).length > 1 || !sources.some(mayBeSet)) {
      const choices = '"volume_id", "snapshot_id", "image", "swap_size" and "ephemeral_size"';
      report.error(['block_device_mapping_v2', index], `A disk needs exactly one of ${choices}.`);
    }
  }
  const volumes = disks.filter(([disk]) => disk.volume_id || disk.snapshot_id || disk.image);
  const roots = volumes.filter(([disk]) => (disk.boot_index ?? 0) === 0);
  const second = roots[isSet(properties.image) ? 0 : 1];
  if (second) {
    const advice = 'Give the disks that it should not boot from "boot_index: -1".';
    report.error(['block_device_mapping_v2', second[1]], 'The server has more than one thing to boot from.', advice);
  }
  const lists = [properties.block_device_mapping, properties.block_device_mapping_v2];
  const isAllKnown = lists.flat().every((disk) => disk === undefined || known(disk));
  const mayBoot =
    mayBeSet(properties.image) ||
    volumes.some(([disk]) => !known(disk.boot_index)) ||
    older.some(([disk]) => isRootDevice(known(disk.device_name) ?? 'vda'));
  if (isAllKnown && !mayBoot)
    report.error([], 'The server has nothing to boot from.', 'Give it an "image" or a volume.');
}

function checkNetworks({ properties, report }: Check): void {
  const nics = knownItems(properties.networks);
  for (const [nic, index] of nics) {
    const at = ['networks', index];
    if (![nic.network, nic.port, nic.subnet, nic.allocate_network].some(mayBeSet)) {
      report.error(at, 'An interface needs one of "network", "subnet", "port" and "allocate_network".');
    }
    if (isSet(nic.allocate_network) && (nics.length > 1 || Object.values(nic).filter(isSet).length > 1)) {
      report.error([...at, 'allocate_network'], '"allocate_network" must be the only thing in "networks".');
    }
    if (nic.port && isSet(nic.fixed_ip)) {
      report.error(
        [...at, 'fixed_ip'],
        '"port" and "fixed_ip" cannot be used together.',
        "Set the port's own fixed_ips.",
      );
    }
  }
  if (
    isSet(properties.security_groups) &&
    nics.some(([nic]) => isSet(nic.port) || (nic.port && !nic.network && !nic.subnet))
  ) {
    const advice = "Set the port's own security_groups.";
    report.error('security_groups', '"security_groups" cannot be used with an existing "port".', advice);
  }
}

async function checkFit({ properties, previous, report }: Check, cloud: Cloud): Promise<void> {
  const [imageId, flavorId] = [known(properties.image), known(properties.flavor)];
  if (!imageId) return;
  type Image = { name: string; status: string; min_ram: number; min_disk: number };
  const [image, flavor] = await Promise.all([
    readOnce<Image>(cloud, images, imageId),
    flavorId ? readOnce<ComputeFlavor>(cloud, flavors, flavorId) : undefined,
  ]);
  // Providers deactivate old images, and the servers that were made from them go on.
  if (image?.status === 'deactivated')
    report[previous?.image === imageId ? 'warning' : 'error'](
      'image',
      `The image "${image.name}" is deactivated, so no server can be made or rebuilt from it.`,
    );
  else if (image && image.status !== 'active')
    report.error('image', `The image "${image.name}" is ${image.status}, not active.`);
  if (!image || !flavor) return;
  const tooSmall = (has: string, needs: string): void =>
    report.error('flavor', `The flavor "${flavor.name}" has ${has}, and the image "${image.name}" needs ${needs}.`);
  if (flavor.ram < image.min_ram) tooSmall(`${flavor.ram} MB of memory`, `${image.min_ram} MB`);
  // A flavor with no disk takes the image's size.
  if (flavor.disk > 0 && flavor.disk < image.min_disk) tooSmall(`a disk of ${flavor.disk} GB`, `${image.min_disk} GB`);
}

async function checkSupport({ properties, report }: Check, cloud: Cloud): Promise<void> {
  const needs: [boolean, keyof Properties, string][] = [
    [true, 'flavor', '2.37'],
    [knownItems(properties.networks).some(([nic]) => nic.tag), 'networks', '2.42'],
    [
      knownItems(properties.block_device_mapping_v2).some(([disk]) => disk.volume_type),
      'block_device_mapping_v2',
      '2.67',
    ],
  ];
  for (const [isUsed, property, version] of needs) {
    if (isUsed && !(await cloud.service('compute').supports(version))) {
      report.error(property, `This server needs the compute microversion ${version}, which this cloud lacks.`);
    }
  }
}

async function checkMetadata({ properties, report }: Check, cloud: Cloud): Promise<void> {
  const keys = Object.keys(known(properties.metadata) ?? {}).length;
  if (keys === 0) return;
  async function passedLimit(reading: Promise<Limits>): Promise<number | undefined> {
    const limit = (await unlessGone(reading))?.limits.absolute.maxServerMeta ?? -1;
    // With unified limits, one that is not set shows as 0.
    return limit > 0 && keys > limit ? limit : undefined;
  }
  // The stack itself may have raised the quota since the shared reading.
  const limit =
    (await passedLimit(limitsOf(cloud, 'compute'))) && (await passedLimit(cloud.service('compute').get('/limits')));
  if (limit) report.error('metadata', `There are ${keys} keys, and the cloud allows ${limit}.`);
}

/** Only a warning, since the stack may be about to make a group of that name. */
async function checkGroups({ properties, report }: Check, cloud: Cloud): Promise<void> {
  for (const [group, index] of knownItems(properties.security_groups)) {
    await cloud
      .once(`security group ${String(group)}`, () => securityGroupIds(cloud, [group]))
      .catch((error) => {
        if (!(error instanceof LookupFailed)) throw error;
        report.warning(['security_groups', index], error.message, error.suggestion);
      });
  }
}

export async function checkServer(context: Check): Promise<void> {
  const { cloud, properties, report } = context;
  checkDisks(context);
  checkNetworks(context);
  const hasNewData =
    context.previous && (known(properties.user_data) ?? context.previous.user_data) !== context.previous.user_data;
  if (hasNewData && properties.user_data_update_policy === 'REBUILD' && !properties.image)
    report.refuse(
      'user_data',
      'A server that boots from a volume cannot be rebuilt with new user data.',
      'Use "user_data_update_policy: REPLACE".',
    );
  if (properties.user_data_format === 'SOFTWARE_CONFIG')
    await checkOffered(context, 'software_config_transport', properties.software_config_transport);
  if (isSet(properties.reservation_id)) report.warning('reservation_id', 'This has no effect: Nova chooses its own.');
  if (cloud)
    await Promise.all([checkFit, checkSupport, checkMetadata, checkGroups].map((check) => check(context, cloud)));
}
