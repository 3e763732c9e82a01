import { type Context, defineResource, downtime, type Infer, prop, type ReadContext } from '../../plugin/index.js';
import { effectHandlers } from '../shared/effects.js';
import { attach, attachmentClaim, detach, isLinked, type Link, readLink } from './attaching.js';

const properties = {
  instance_uuid: prop.string("The server's id.").required().updatable(),
  volume_id: prop.idOf('cinder.volume', 'The volume.').required().updatable(),
  mountpoint: prop
    .string('The device name to ask for, such as /dev/vdb. Many hypervisors choose their own.')
    .updatable(),
};

type Properties = Infer<typeof properties>;

function goalOf({ properties: given }: ReadContext<Properties>): Link {
  return { server: given.instance_uuid, volume: given.volume_id, device: given.mountpoint ?? '' };
}

/** The link that this resource has made, or may have. It is recorded before the call, and only if it did not exist. */
const linkOf = ({ data }: ReadContext<Properties>): Link | undefined => data.link as Link | undefined;

async function converge(context: Context<Properties>): Promise<void> {
  const [goal, link] = [goalOf(context), linkOf(context)];
  const isNew = link?.server !== goal.server || link.volume !== goal.volume || link.device !== goal.device;
  if (isNew) {
    if (link) await detach(context, link);
    // The same link may be that of a resource of another type, which is on its way out.
    const isHandedOver = context.holdersOf(`${attachmentClaim(goal.volume)} to ${goal.server}`).length > 0;
    if (await isLinked(context, goal)) {
      if (isHandedOver) return context.record({ physicalId: goal.volume, data: { link: goal } });
      throw new Error(
        `The volume ${goal.volume} is already attached to the server ${goal.server}, and not by this resource.`,
      );
    }
    await context.record({ data: { link: goal } });
  }
  await attach(context, goal, isNew);
  await context.record({ physicalId: goal.volume });
}

async function unlink(context: Context<Properties>): Promise<void> {
  const link = linkOf(context);
  if (link) await detach(context, link);
  await context.record({ data: { link: undefined } });
}

const DETACHED = downtime('The volume is detached from its server.');

export const volumeAttachment = defineResource({
  type: 'OS::Cinder::VolumeAttachment',
  description: 'Attaches a volume to a server.',
  service: 'block-storage',
  ...effectHandlers({
    delete: DETACHED,
    update: { instance_uuid: DETACHED, volume_id: DETACHED, mountpoint: DETACHED },
  }),
  properties,
  claims: ({ properties: { volume_id } }) => [attachmentClaim(volume_id)],
  footprint: ({ properties: given }) => ({ is: `${attachmentClaim(given.volume_id)} to ${given.instance_uuid}` }),
  release: unlink,
  reclaim: converge,
  usable: async () => true,
  handover: { sharesId: true, adopt: (context) => context.keep({ link: goalOf(context) }) },
  create: converge,
  update: converge,
  read: (context) => readLink(context.cloud, goalOf(context)),
  observe: async (context) => ((await readLink(context.cloud, goalOf(context))) ? {} : { instance_uuid: undefined }),
  delete: unlink,
});
