// Changes a server in place.

import type { Change, Context, ReadContext } from '../../../plugin/index.js';
import { metadataText } from '../../shared/metadata.js';
import { base64, digest } from '../../shared/mime.js';
import { preparePolling } from '../../software/polling.js';
import { takesDeployments } from './agent.js';
import { setGroups, syncInterfaces } from './interfaces.js';
import { Machine } from './machine.js';
import type { Properties } from './properties.js';
import { encodedUserData } from './user-data.js';

const MAX_NAME_LENGTH = 53;

/** The last microversion that takes files. The next one takes user data in a rebuild instead. */
export const TAKES_FILES = '2.56';

/** A default name leaves room in a host name for a domain. */
export const nameOf = (context: ReadContext<Properties>): string =>
  context.properties.name || context.defaultName(MAX_NAME_LENGTH);

export function filesOf({ values }: ReadContext<Properties>): { path: string; contents: string }[] | undefined {
  const files = Object.entries(metadataText(values.get('personality')));
  return files.length > 0 ? files.map(([path, text]) => ({ path, contents: base64(text) })) : undefined;
}

export async function setTags(machine: Machine, tags: readonly string[] = []): Promise<void> {
  await machine.whenFree(() => machine.service.put(`${machine.path}/tags`, { tags: [...new Set(tags)] }));
}

/** Rebuilds the server if its image or its user data call for that, and says whether it did. */
async function rebuild(
  context: Context<Properties>,
  machine: Machine,
  { changed, previous }: Change<Properties>,
): Promise<boolean> {
  const { image, image_update_policy, user_data, user_data_update_policy, admin_pass } = context.properties;
  // Nova does not show user data to its owner, and a rebuild wipes the disk, so what it has is recorded.
  const applied = context.data.userData ?? digest(previous.user_data);
  const hasNewData = changed.has('user_data') && user_data_update_policy === 'REBUILD' && applied !== digest(user_data);
  if (!hasNewData && !changed.has('image')) return false;
  const current = ((await machine.settled()).image as { id?: string } | '') || {};
  if (!hasNewData && (!image || !current.id || current.id === image)) return false;

  const personality = hasNewData ? undefined : filesOf(context);
  const details = {
    imageRef: image || current.id,
    preserve_ephemeral: image_update_policy === 'REBUILD_PRESERVE_EPHEMERAL',
    adminPass: admin_pass || undefined,
    user_data: hasNewData ? ((await encodedUserData(context)) ?? null) : undefined,
    personality,
  };
  if (!details.imageRef) throw new Error('A server that boots from a volume cannot be rebuilt with new user data.');
  if (hasNewData) await context.record({ data: { userData: 'uncertain' } });
  await machine.act('rebuild', details, personality && TAKES_FILES);
  if (hasNewData) await context.record({ data: { userData: digest(user_data) } });
  await machine.settled('be rebuilt');
  return true;
}

export async function updateServer(context: Context<Properties>, change: Change<Properties>): Promise<void> {
  const { properties, values } = context;
  const { changed, previous } = change;
  const machine = new Machine(context);
  if (takesDeployments(context)) await preparePolling(context);
  if (changed.has('flavor')) await machine.resize(properties.flavor);
  if (changed.has('name')) await machine.change(context, { name: nameOf(context) });
  if (changed.has('metadata')) {
    const metadata = metadataText(values.get('metadata'));
    await machine.whenFree(() => machine.service.put(`${machine.path}/metadata`, { metadata }));
  }
  if (changed.has('tags')) await setTags(machine, properties.tags);
  if (changed.has('networks')) await syncInterfaces(context, previous.networks, properties.networks);
  if (changed.has('security_groups')) await setGroups(context);
  const wasRebuilt = await rebuild(context, machine, change);
  if (changed.has('admin_pass') && properties.admin_pass && !wasRebuilt) {
    await machine.act('changePassword', { adminPass: properties.admin_pass });
  }
  await machine.settled();
}
