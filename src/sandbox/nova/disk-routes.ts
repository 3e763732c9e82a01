// Attaching volumes to a server, and detaching them.

import { invalidVolume } from '../cinder/dialect.js';
import { volumes } from '../cinder/volumes.js';
import { accepted, type Context, ok, param, type Route, route, since } from '../core/context.js';
import { badRequest, conflict, notFound, raise } from '../core/fault.js';
import { anything, flag, matching, text } from '../core/fields.js';
import { readBody } from '../core/form.js';
import type { Json } from '../core/store.js';
import { omit, pick } from '../core/values.js';
import { novaDialect } from './dialect.js';
import { attachable, type BlockDevice, connect, disconnect, nextDevice, ROOT_DEVICE } from './disks.js';
import { tagField } from './server-fields.js';
import { servers } from './servers.js';
import { type Disk, requireState, type Server, type VmState } from './state.js';

const ATTACHABLE: readonly VmState[] = ['active', 'paused', 'stopped', 'resized', 'shelved_offloaded'];

function view(context: Context, server: Server, disk: Disk): Json {
  return {
    ...pick({ ...disk }, 'volumeId', 'device'),
    serverId: server.id,
    ...(context.version < 89 ? { id: disk.volumeId } : {}),
    ...since(context, 70, { tag: disk.tag }),
    ...since(context, 79, { delete_on_termination: disk.delete_on_termination }),
    ...since(context, 89, { attachment_id: disk.attachment_id, bdm_uuid: disk.bdm_uuid }),
  };
}

function attached(context: Context, server: Server): Disk {
  const id = param(context, 'volume_id');
  return (
    server._disks.find(({ volumeId }) => volumeId === id) ??
    raise(notFound(`Instance ${server.id} is not attached to volume ${id}`))
  );
}

const PATH = '/servers/:id/os-volume_attachments';
const attachmentFields = {
  volumeId: text().required(),
  device: matching((name) => /^\/dev\/x?[a-z]?d?[a-z]+[0-9]*$/.test(name), 'a device path').nullable(),
  tag: tagField.since(49),
  delete_on_termination: flag().since(79),
};

export const diskRoutes: Route[] = [
  route('GET', PATH, (context) => {
    const server = servers.get(context);
    return ok({ volumeAttachments: server._disks.map((disk) => view(context, server, disk)) });
  }),
  route('POST', PATH, (context) => {
    const server = servers.own(context);
    const given = readBody<BlockDevice & { volumeId: string }>(
      context,
      novaDialect,
      'volumeAttachment',
      attachmentFields,
    );
    requireState(context, server, 'attach_volume', ATTACHABLE);
    const disk = connect(context, server, attachable(context, server, given.volumeId), nextDevice(server), given);
    const shown = view(context, servers.save(context, server), disk);
    return ok({ volumeAttachment: { ...omit(shown, 'attachment_id', 'bdm_uuid'), id: disk.volumeId } });
  }),
  route('GET', `${PATH}/:volume_id`, (context) => {
    const server = servers.get(context);
    return ok({ volumeAttachment: view(context, server, attached(context, server)) });
  }),
  route('PUT', `${PATH}/:volume_id`, (context) => {
    const server = servers.own(context);
    const disk = attached(context, server);
    const given = readBody(context, novaDialect, 'volumeAttachment', {
      ...attachmentFields,
      id: anything(),
      serverId: anything(),
    });
    if (given.volumeId !== disk.volumeId) throw conflict('The sandbox cannot swap one volume for another.');
    Object.assign(disk, pick(given, 'delete_on_termination'));
    servers.save(context, server);
    return accepted();
  }),
  route('DELETE', `${PATH}/:volume_id`, (context) => {
    const server = servers.own(context);
    const disk = attached(context, server);
    requireState(context, server, 'detach_volume', ATTACHABLE);
    if (disk.device === ROOT_DEVICE) throw badRequest('Cannot detach a root device volume');
    const volume = volumes.get(context, disk.volumeId);
    if (volume.status !== 'in-use')
      throw invalidVolume(`Unable to detach volume. Volume status must be 'in-use', but is '${volume.status}'.`);
    disconnect(context, server, volume);
    servers.save(context, server, { _disks: server._disks.filter((other) => other !== disk) });
    return accepted();
  }),
];
