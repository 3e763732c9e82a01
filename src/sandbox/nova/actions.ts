// `POST /servers/ID/action`.

import { accepted, type Context, noContent, ok, type Reply } from '../core/context.js';
import { requireAdmin } from '../core/dialect.js';
import { badRequest, conflict, notFound, raise } from '../core/fault.js';
import { anything, choice, flag, map, text } from '../core/fields.js';
import { member, readBody } from '../core/form.js';
import type { Action } from '../core/rest.js';
import type { Json } from '../core/store.js';
import { omit, pick, unique } from '../core/values.js';
import { createFilledImage } from '../glance/images.js';
import { ports } from '../neutron/ports.js';
import { novaDialect } from './dialect.js';
import { fitsHost } from './flavors.js';
import { portsOf, securityGroupId } from './interfaces.js';
import { serverFields } from './server-fields.js';
import { checkKeyAndMetadata, newPassword, servers } from './servers.js';
import { flavorFor, imageFor } from './sources.js';
import { failedWith, requireState, restingIn, type Server, type VmState } from './state.js';

/** An action that only takes a server from some states to another. */
function move(name: string, from: readonly VmState[], task: string, to: VmState): Action<Server> {
  return (context, server) => {
    requireState(context, server, name, from);
    servers.transition(context, server, 'server', { _task: task }, restingIn(to));
  };
}

function resize(context: Context, server: Server): void {
  const { flavorRef } = readBody(context, novaDialect, 'resize', {
    flavorRef: anything().required(),
    'OS-DCF:diskConfig': text(),
  });
  requireState(context, server, 'resize', ['active', 'stopped']);
  const flavor = flavorFor(context, flavorRef);
  if (flavor.id === server._flavor.id) throw badRequest('When resizing, instances must change flavor!');
  if (server.imageRef && server._flavor.disk && !flavor.disk)
    throw badRequest('Resize to zero disk flavor is not allowed.');
  // Nova has answered by the time that its scheduler gives up, and the server stays as it was.
  if (!fitsHost(flavor)) return;
  const _before_resize = { flavor: server._flavor, vm_state: server._vm_state };
  servers.transition(
    context,
    server,
    'server',
    { status: 'RESIZE', _task: 'resize_prep', _flavor: flavor, _before_resize },
    restingIn('resized'),
  );
}

function endResize(context: Context, server: Server, revert: boolean): void {
  requireState(context, server, revert ? 'revertResize' : 'confirmResize', ['resized']);
  const { flavor, vm_state } = server._before_resize ?? raise(badRequest('Instance has not been resized.'));
  servers.save(context, server, {
    ...restingIn(vm_state),
    _flavor: revert ? flavor : server._flavor,
    _before_resize: undefined,
  });
}

function rebuild(context: Context, server: Server): Reply {
  const given = readBody(context, novaDialect, 'rebuild', {
    ...(pick(serverFields, 'personality', 'adminPass', 'hostname') as Partial<typeof serverFields>),
    imageRef: text().required(),
    name: text(255, 1),
    description: text().nullable().since(19),
    metadata: map(text()),
    key_name: text().nullable().since(54),
    user_data: serverFields.user_data.nullable().since(57),
    preserve_ephemeral: flag(),
    accessIPv4: text(),
    accessIPv6: text(),
    'OS-DCF:diskConfig': choice('AUTO', 'MANUAL'),
  });
  requireState(context, server, 'rebuild', ['active', 'stopped', 'error']);
  const { id } = imageFor(context, given.imageRef, server._flavor);
  Object.assign(server, omit(given, 'preserve_ephemeral'), { imageRef: server.imageRef && id });
  checkKeyAndMetadata(context, { ...server, key_name: (given.key_name ?? null) as string | null });
  const outcome = given.preserve_ephemeral
    ? failedWith('The current driver does not support preserving ephemeral partitions.')
    : restingIn(server._vm_state === 'stopped' ? 'stopped' : 'active');
  servers.transition(context, server, 'server', { status: 'REBUILD', _task: 'rebuilding' }, outcome);
  return accepted({ server: { ...servers.view(context, server), adminPass: given.adminPass ?? newPassword() } });
}

function createImage(context: Context, server: Server): Reply {
  const { name, metadata } = readBody(context, novaDialect, 'createImage', {
    name: text(255, 1).required(),
    metadata: map(text()),
  });
  requireState(context, { ...server, locked: false }, 'createImage', ['active', 'stopped', 'paused', 'suspended']);
  const origin = { image_type: 'snapshot', instance_uuid: server.id, base_image_ref: server.imageRef };
  const { id } = createFilledImage(context, {
    ...(metadata as Json),
    ...origin,
    name,
    visibility: 'private',
    min_disk: server._flavor.disk,
  });
  return context.version >= 45
    ? accepted({ image_id: id })
    : { status: 202, headers: { location: `${context.url.origin}/image/v2/images/${id}` } };
}

function changeGroups(context: Context, server: Server, key: 'addSecurityGroup' | 'removeSecurityGroup'): void {
  const name = String(readBody(context, novaDialect, key, { name: text(255, 1).required() }).name);
  const id = securityGroupId(context, server, name);
  const held = portsOf(context, server);
  const adding = key === 'addSecurityGroup';
  if (!adding && !held.some((port) => port.security_groups.includes(id)))
    throw notFound(`Security group ${name} not associated with the instance ${server.id}`);
  for (const port of held) {
    ports.update(context, port, {
      security_groups: adding
        ? unique([...port.security_groups, id])
        : port.security_groups.filter((other) => other !== id),
    });
  }
}

/** No server boots, so none has a console. */
export const noConsole = (type: unknown): never => raise(badRequest(`Unavailable console type ${type}.`));

const CONSOLE_ACTIONS = ['os-getVNCConsole', 'os-getSPICEConsole', 'os-getRDPConsole', 'os-getSerialConsole'];

export const serverActions: Readonly<Record<string, Action<Server>>> = {
  'os-stop': move('stop', ['active', 'error'], 'powering-off', 'stopped'),
  'os-start': move('start', ['stopped'], 'powering-on', 'active'),
  reboot: move('reboot', ['active', 'stopped', 'paused', 'suspended', 'error'], 'rebooting', 'active'),
  pause: move('pause', ['active'], 'pausing', 'paused'),
  unpause: move('unpause', ['paused'], 'unpausing', 'active'),
  suspend: move('suspend', ['active'], 'suspending', 'suspended'),
  resume: move('resume', ['suspended'], 'resuming', 'active'),
  shelve: move('shelve', ['active', 'stopped', 'paused', 'suspended'], 'shelving', 'shelved_offloaded'),
  unshelve: move('unshelve', ['shelved_offloaded'], 'unshelving', 'active'),
  resize,
  confirmResize(context, server) {
    endResize(context, server, false);
    return noContent;
  },
  revertResize: (context, server) => endResize(context, server, true),
  rebuild,
  createImage,
  changePassword(context, server) {
    const given = readBody(context, novaDialect, 'changePassword', { adminPass: text().required() });
    requireState(context, server, 'changePassword', ['active']);
    servers.save(context, server, given);
  },
  lock(context, server) {
    servers.save(context, server, {
      locked: true,
      locked_reason: member(member(context.body, 'lock'), 'locked_reason') ?? null,
    });
  },
  unlock(context, server) {
    servers.save(context, server, { locked: false, locked_reason: null });
  },
  forceDelete: (context, server) => servers.delete(context, server),
  addSecurityGroup: (context, server) => changeGroups(context, server, 'addSecurityGroup'),
  removeSecurityGroup: (context, server) => changeGroups(context, server, 'removeSecurityGroup'),
  'os-resetState'(context, server) {
    requireAdmin(context, novaDialect, 'reset_state', 'os-admin-actions');
    const { state } = readBody<{ state: VmState }>(context, novaDialect, 'os-resetState', {
      state: choice('active', 'error').required(),
    });
    servers.save(context, server, restingIn(state));
  },
  'os-getConsoleOutput': (_context, { id, _vm_state }) =>
    _vm_state === 'building' ? raise(conflict(`Instance ${id} is not ready`)) : ok({ output: '' }),
  ...Object.fromEntries(
    CONSOLE_ACTIONS.map((name) => [name, (context: Context) => noConsole(member(member(context.body, name), 'type'))]),
  ),
};
