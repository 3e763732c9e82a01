// Makes a server, and finds it again after a crash.
import type { Context, ReadContext } from '../../../plugin/index.js';
import { securityGroupIds } from '../../neutron/api.js';
import { markOf, onlyId } from '../../shared/identity.js';
import { metadataText } from '../../shared/metadata.js';
import { makeOnce } from '../../shared/patience.js';
import { copyToSwift, preparePolling } from '../../software/polling.js';
import { namePattern } from '../api.js';
import { requireOwnKey } from '../key-owner.js';
import { serverAgentSettings, takesDeployments } from './agent.js';
import { diskFields } from './disks.js';
import { prepareInterfaces } from './interfaces.js';
import { Machine, startMsSince } from './machine.js';
import type { Properties } from './properties.js';
import { filesOf, nameOf, setTags, TAKES_FILES } from './update.js';
import { encodedUserData } from './user-data.js';

/** The last microversion in which a server that names no network gets none if the project has none. */
const NETWORKS_OPTIONAL = '2.36';

export async function findServer(context: ReadContext<Properties>): Promise<string | undefined> {
  const query = { name: namePattern(nameOf(context)) };
  const listed = await context.cloud.service('compute').list('/servers/detail', 'servers', { query });
  return onlyId(listed.filter(({ description }) => description === markOf(context)));
}

async function boot(context: Context<Properties>): Promise<string> {
  const { cloud, properties } = context;
  if (properties.key_name) await requireOwnKey(context, properties.key_name);
  if (takesDeployments(context)) await preparePolling(context);
  const user_data = await encodedUserData(context);
  const disks = await diskFields(context);
  const groups = await securityGroupIds(cloud, properties.security_groups);
  const networks = await prepareInterfaces(context);
  const personality = filesOf(context);
  const leavesNetworksOut = !properties.networks?.length && !disks.block_device_mapping_v2;
  // Nova gives the groups only to the ports that it makes.
  const novaMakesPorts = typeof networks === 'string' ? networks === 'auto' : networks.some(({ uuid }) => uuid);
  const server = {
    name: nameOf(context),
    // Templates cannot set it, so the marker can stay.
    description: markOf(context),
    flavorRef: properties.flavor,
    ...disks,
    networks: leavesNetworksOut ? undefined : networks,
    security_groups: novaMakesPorts && groups.length > 0 ? groups.map((name) => ({ name })) : undefined,
    key_name: properties.key_name || undefined,
    availability_zone: properties.availability_zone || undefined,
    metadata: metadataText(context.values.get('metadata')),
    config_drive: properties.config_drive || undefined,
    'OS-DCF:diskConfig': properties.diskConfig,
    adminPass: properties.admin_pass || undefined,
    user_data,
    personality,
  };
  const body = { server, 'os:scheduler_hints': properties.scheduler_hints };
  const microversion = leavesNetworksOut ? NETWORKS_OPTIONAL : personality && TAKES_FILES;
  type Reply = { server: { id: string } };
  return makeOnce(
    context,
    async () => (await cloud.service('compute').post<Reply>('/servers', body, { microversion })).server.id,
    () => findServer(context),
  );
}

export async function createServer(context: Context<Properties>): Promise<void> {
  const began = context.physicalId === undefined ? performance.now() : undefined;
  if (began !== undefined) await context.record({ physicalId: await boot(context) });
  await copyToSwift(context, serverAgentSettings(context));
  const machine = new Machine(context);
  await machine.settled('boot', undefined, began === undefined ? undefined : startMsSince(began));
  if (context.properties.tags?.length) await setTags(machine, context.properties.tags);
}
