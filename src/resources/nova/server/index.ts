import { type Context, defineResource, hasSecret, isUnknown } from '../../../plugin/index.js';
import { routesNeeded, subnetOf } from '../../neutron/order.js';
import { mapsIn } from '../../shared/checks.js';
import { idOf } from '../../shared/identity.js';
import { lookedUp } from '../../shared/inventory.js';
import { RestItem } from '../../shared/rest-item.js';
import { withSecrets } from '../../shared/secrets.js';
import { discardUnfinished } from '../../shared/snapshots.js';
import { copyToSwift, endPolling, polledMetadata } from '../../software/polling.js';
import { servers } from '../api.js';
import { serverAgentSettings, takesDeployments } from './agent.js';
import { attributes } from './attributes.js';
import { checkServer } from './check.js';
import { createServer, findServer } from './create.js';
import { deleteEffect, updateEffect } from './effects.js';
import { handover } from './handover.js';
import { Machine, type Server } from './machine.js';
import { observeServer } from './observe.js';
import { deleteOwnPorts } from './ports.js';
import { type Properties, properties } from './properties.js';
import { deleteSnapshot, restore, serverImages, takeSnapshot } from './snapshots.js';
import { blockers, claims, doomedVolumes, footprint, reclaim, release, stop } from './stepping-aside.js';
import { updateServer } from './update.js';
import { serverUsage } from './usage.js';
import { type Fates, spareVolumes, volumeFates } from './volumes.js';

const POLICIES = [
  ['flavor', 'flavor_update_policy'],
  ['image', 'image_update_policy'],
  ['user_data', 'user_data_update_policy'],
] as const;

/** Throws rather than lose a volume that the stack needs. */
async function acceptableFates(context: Context<Properties>): Promise<Fates> {
  const fates = await volumeFates(context);
  const [doomed] = await doomedVolumes(context, fates);
  if (doomed)
    throw new Error(`This cloud would delete the volume ${doomed} with the server, and the stack still needs it.`);
  return fates;
}

async function stopIfVolumesAreWanted(context: Context<Properties>): Promise<void> {
  for (const { key } of claims(context).filter((claim) => typeof claim !== 'string')) {
    if (!(await context.isWanted(key))) continue;
    // A server that may not be deleted must keep running.
    await acceptableFates(context);
    return stop(context);
  }
}

async function deleteServer(context: Context<Properties>): Promise<void> {
  if (context.physicalId !== undefined) {
    await discardUnfinished(context, serverImages);
    await stopIfVolumesAreWanted(context);
    // The volumes are read last, since one may be attached during the steps before.
    await spareVolumes(context, await acceptableFates(context));
    await new Machine(context).destroy();
  }
  await deleteOwnPorts(context);
  await endPolling(context);
}

export const server = defineResource({
  type: 'OS::Nova::Server',
  description: 'A virtual machine.',
  service: 'compute',
  inventory: lookedUp('server', servers),
  properties,
  attributes,
  check: checkServer,
  order: (context) => ({
    after: mapsIn(context.properties.networks).flatMap((nic) => [
      subnetOf(nic.network),
      ...(nic.floating_ip ? routesNeeded(context, nic) : []),
    ]),
  }),
  replaceOn: (next, { changed }) =>
    POLICIES.filter(
      ([name, policy]) => changed.has(name) && (next[policy] === 'REPLACE' || isUnknown(next[policy])),
    ).map(([name]) => name),

  updateEffect,
  deleteEffect,
  find: findServer,
  create: createServer,
  update: updateServer,
  delete: deleteServer,
  async read(context) {
    const secrets = [
      'OS-EXT-SRV-ATTR:user_data',
      ...(hasSecret(context.values.get('metadata') ?? null) ? ['metadata'] : []),
    ];
    return withSecrets(await new RestItem(servers, context.cloud, idOf(context)).read(), (member) =>
      secrets.includes(member),
    );
  },
  observe: observeServer,
  usage: serverUsage,
  handover,
  addedMetadata: async (context) =>
    takesDeployments(context) ? polledMetadata(context, serverAgentSettings(context)) : undefined,
  copyMetadata: (context) => copyToSwift(context, serverAgentSettings(context)),
  usable: async ({ cloud, physicalId }) =>
    physicalId !== undefined && new RestItem(servers, cloud, physicalId).isWell(),
  async isWhole(context) {
    const item = new RestItem(servers, context.cloud, idOf(context));
    const shown = await item.read<Server>();
    // Nova shows a delete that it has accepted only as a task, and the status stays.
    return shown !== undefined && !item.is('failed', shown) && !/deleting/.test(shown['OS-EXT-STS:task_state'] ?? '');
  },

  claims,
  footprint,
  blockers,
  release,
  reclaim,

  suspend: (context) => new Machine(context).reach('SUSPENDED', 'suspend'),
  async resume(context) {
    const machine = new Machine(context);
    // A suspension that stopped halfway leaves servers that it never reached, and some of those are switched off.
    if ((await machine.settled()).status === 'SUSPENDED') await machine.reach('ACTIVE', 'resume');
  },
  async verify(context) {
    const machine = new Machine(context);
    const current = await machine.get<Server>();
    if (current.status !== 'ACTIVE') throw await machine.failure(current);
  },
  snapshot: takeSnapshot,
  deleteSnapshot,
  restore,
});
