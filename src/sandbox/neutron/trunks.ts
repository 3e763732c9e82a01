import type { Collection, Owned } from '../core/collection.js';
import { type Context, ok, type Route, route } from '../core/context.js';
import { conflict, notFound } from '../core/fault.js';
import { choice, flag, integer, list, readOnly, shape, text } from '../core/fields.js';
import { readMember } from '../core/form.js';
import type { Json } from '../core/store.js';
import { invalidInput, nameField, neutronCollection, neutronDialect } from './dialect.js';
import { ports } from './ports.js';

interface SubPort {
  port_id: string;
  segmentation_type?: string;
  segmentation_id?: number;
}

interface Trunk extends Owned {
  port_id: string;
  sub_ports: SubPort[];
  _sub_port_ids: string[];
}

const subPortsField = list(
  shape({
    port_id: text().required(),
    segmentation_type: choice('vlan', 'inherit'),
    segmentation_id: integer(1, 4094),
  }),
);

export function checkNotInTrunk(context: Context, portId: string): void {
  const parent = trunks.first(context, { port_id: portId });
  if (parent)
    throw conflict(`Port ${portId} is currently a parent port for trunk ${parent.id}.`, 'PortInUseAsTrunkParent');
  const holder = trunks.first(context, { _sub_port_ids: portId });
  if (holder) throw conflict(`Port ${portId} is currently a subport for trunk ${holder.id}.`, 'PortInUseAsSubPort');
}

function addSubPorts(context: Context, trunk: Trunk, added: readonly SubPort[]): void {
  for (const sub of added) {
    const { id, device_id } = ports.own(context, sub.port_id);
    checkNotInTrunk(context, id);
    if (device_id || [trunk.port_id, ...trunk._sub_port_ids].includes(id))
      throw conflict(`Port ${id} is in use.`, 'TrunkPortInUse');
    if (!sub.segmentation_type || !sub.segmentation_id)
      throw invalidInput(`Invalid subport details for ${id}: missing segmentation information`);
    if (trunk.sub_ports.some((other) => other.segmentation_id === sub.segmentation_id)) {
      throw conflict(
        `segmentation_type vlan and segmentation_id ${sub.segmentation_id} already in use on trunk ${trunk.id}.`,
        'DuplicateSubPort',
      );
    }
    trunk.sub_ports.push(sub);
    trunk._sub_port_ids.push(id);
  }
}

function removeSubPorts(_context: Context, trunk: Trunk, removed: readonly SubPort[]): void {
  for (const { port_id } of removed) {
    const index = trunk._sub_port_ids.indexOf(port_id);
    if (index < 0) throw notFound(`SubPort ${port_id} could not be found on trunk ${trunk.id}.`, 'SubPortNotFound');
    trunk.sub_ports.splice(index, 1);
    trunk._sub_port_ids.splice(index, 1);
  }
}

function requireEnabled({ id, admin_state_up }: Trunk): void {
  if (!admin_state_up) throw conflict(`Trunk ${id} is currently disabled.`, 'TrunkDisabled');
}

export const trunks: Collection<Trunk> = neutronCollection<Trunk>({
  kind: 'trunks',
  singular: 'trunk',
  title: 'Trunk',
  fields: {
    name: nameField,
    admin_state_up: flag().default(true),
    status: readOnly('DOWN'),
    port_id: text().required().fixed(),
    sub_ports: subPortsField.default([]).fixed(),
  },
  creating(context, trunk) {
    checkNotInTrunk(context, ports.own(context, trunk.port_id).id);
    const wanted = trunk.sub_ports;
    addSubPorts(context, Object.assign(trunk, { sub_ports: [], _sub_port_ids: [] }), wanted);
  },
  deleting: (_context, trunk) => requireEnabled(trunk),
});

export function trunkDetails(context: Context, port_id: string): Json | undefined {
  const trunk = trunks.first(context, { port_id });
  const withMac = (sub: SubPort): Json => ({ ...sub, mac_address: ports.peek(context, sub.port_id)?.mac_address });
  return trunk && { trunk_id: trunk.id, sub_ports: trunk.sub_ports.map(withMac) };
}

export const trunkRoutes: Route[] = [
  route('GET', '/trunks/:id/get_subports', (context) => ok({ sub_ports: trunks.get(context).sub_ports })),
  ...Object.entries({ add: addSubPorts, remove: removeSubPorts }).map(([action, change]) =>
    route('PUT', `/trunks/:id/${action}_subports`, (context) => {
      const trunk = trunks.own(context);
      requireEnabled(trunk);
      change(context, trunk, readMember(context, neutronDialect, 'sub_ports', subPortsField));
      return ok(trunks.view(context, trunks.save(context, trunk)));
    }),
  ),
];
