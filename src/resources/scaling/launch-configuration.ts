import { type Cloud, defineResource, type Json, prop, segment } from '../../plugin/index.js';
import { checkLaunch, launchProperties } from '../ec2/launch.js';
import { mayBeSet } from '../shared/checks.js';

interface Model {
  readonly image: { id: string } | '';
  readonly flavor: { id?: string; original_name?: string };
  readonly key_name: string | null;
  readonly security_groups?: { name: string }[];
}

/** The properties of an instance like this server. */
export async function modelledOn(cloud: Cloud, id: string): Promise<Record<string, Json>> {
  const { server } = await cloud.service('compute').get<{ server: Model }>(`/servers/${segment(id)}`);
  return {
    ImageId: server.image === '' ? null : server.image.id,
    InstanceType: server.flavor.id ?? server.flavor.original_name ?? null,
    KeyName: server.key_name,
    SecurityGroups: [...new Set(server.security_groups?.map(({ name }) => name))],
  };
}

export const launchConfiguration = defineResource({
  type: 'AWS::AutoScaling::LaunchConfiguration',
  description: "What a group's instances are made from. They also get its metadata.",
  local: true,
  isReadByDependants: true,
  properties: {
    ImageId: prop.string('The image to boot from.').constraint('glance.image'),
    InstanceType: prop.string('The flavor.').constraint('nova.flavor'),
    InstanceId: prop.idOf('nova.server', 'A server whose image, flavor, key pair and groups are the defaults.'),
    ...launchProperties,
  },
  check(context) {
    const { InstanceId, ImageId, InstanceType } = context.properties;
    checkLaunch(context);
    if (!mayBeSet(InstanceId) && !(mayBeSet(ImageId) && mayBeSet(InstanceType)))
      context.report.error([], 'Without "InstanceId", both "ImageId" and "InstanceType" are required.');
  },
  handover: {
    async adopt({ cloud, properties: { InstanceId }, keep }) {
      if (InstanceId) keep({ model: await modelledOn(cloud, InstanceId) });
    },
  },
  async create({ cloud, properties: { InstanceId }, defaultName, record }) {
    const model = InstanceId ? await modelledOn(cloud, InstanceId) : undefined;
    await record({ physicalId: defaultName(), data: { model } });
  },
});
