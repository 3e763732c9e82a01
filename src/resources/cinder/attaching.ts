// Attaches volumes to servers and detaches them. Both work from what the cloud has, so they can be run again.
import { type Cloud, type CloudError, type Context, type Document, segment, unlessGone } from '../../plugin/index.js';
import { novaOutlook } from '../nova/api.js';
import { makeOnce, type Outlook, whenAllowed } from '../shared/patience.js';
import { RestItem } from '../shared/rest-item.js';
import { type Volume, volumes } from './api.js';

export type Link = { server: string; volume: string; device?: string; deleteOnTermination?: boolean };

export const attachmentClaim = (volume: string): string => `attachment of ${volume}`;

const attachmentsPath = ({ server }: Link): string => `/servers/${segment(server)}/os-volume_attachments`;
const attachmentPath = (link: Link): string => `${attachmentsPath(link)}/${segment(link.volume)}`;

/** Nova passes on Cinder's refusal of a volume that is busy, or that another server is just letting go. */
function outlookOf(refusal: CloudError): Outlook {
  return refusal.status === 400 && /status must be/i.test(refusal.message) ? 'perhaps' : novaOutlook(refusal);
}

/** Nova's record of the link. */
export async function readLink(cloud: Cloud, link: Link): Promise<Document | undefined> {
  if (!link.server || !link.volume) return undefined;
  const reply = cloud.service('compute').get<{ volumeAttachment: Document }>(attachmentPath(link));
  return (await unlessGone(reply))?.volumeAttachment;
}

/** Waits until the volume is idle. An available one has no link, and many volumes are read with one call. */
export async function isLinked(context: Context<unknown>, link: Link): Promise<boolean> {
  const { status } = await new RestItem(volumes, context.cloud, link.volume).idle(context);
  return status !== 'available' && (await readLink(context.cloud, link)) !== undefined;
}

/** With `isNew`, `isLinked` has just said no. */
export async function attach(context: Context<unknown>, link: Link, isNew = false): Promise<void> {
  const { cloud } = context;
  const volume = new RestItem(volumes, cloud, link.volume);
  const look = (): Promise<Document | undefined> => readLink(cloud, link);
  if (!isNew) await volume.idle(context);
  if (isNew || !(await look())) {
    const body = {
      volumeAttachment: {
        volumeId: link.volume,
        device: link.device || undefined,
        delete_on_termination: link.deleteOnTermination || undefined,
      },
    };
    const send = (): Promise<Document> => cloud.service('compute').post(attachmentsPath(link), body);
    await makeOnce(context, () => whenAllowed(context, outlookOf, send), look);
  }
  await volume.waitFor(context, 'to be attached', async () => {
    const current = await volume.get<Volume>();
    if (volume.is('failed', current)) throw await volume.failure(current);
    if (current.status === 'in-use' && current.attachments.some(({ server_id }) => server_id === link.server))
      return true;
    if (/^(reserved|attaching)$/.test(current.status) || (await look())) return false;
    throw new Error(`Nova gave up attaching the volume ${link.volume} to the server ${link.server}.`);
  });
}

export async function detach(context: Context<unknown>, link: Link): Promise<void> {
  const { cloud } = context;
  const volume = new RestItem(volumes, cloud, link.volume);
  let isAsked = false;
  await volume.waitFor(context, 'to be detached', async () => {
    const current = await volume.read<Volume>();
    if (current && volume.is('busy', current)) return false;
    if (!(await readLink(cloud, link))) return true;
    const isHeld = current?.attachments.some(({ server_id }) => server_id === link.server);
    // A guest that does not let go puts the volume back in use, and is then asked again.
    if (isHeld || (!isAsked && current?.status !== 'available')) {
      await whenAllowed(context, outlookOf, () => unlessGone(cloud.service('compute').delete(attachmentPath(link))));
      isAsked = true;
    }
    return false;
  });
}
