import { attr, type Context, type Document, downtime, type Infer, prop } from '../../../plugin/index.js';
import { whenItemLeaves } from '../../shared/effects.js';
import { fieldsOf } from '../../shared/fields.js';
import { driftedFields } from '../../shared/observed.js';
import { whenAllowed } from '../../shared/patience.js';
import { RestItem } from '../../shared/rest-item.js';
import { neutronApi } from '../api.js';
import { description, name, neutronResource } from '../neutron-resource.js';

const trunks = neutronApi('trunk');

const subPort = prop.object('A port that it carries.', {
  port: prop.idOf('neutron.port', 'The port.').required().sentAs('port_id'),
  segmentation_type: prop.string("How the port's traffic is told apart.").required().oneOf('vlan'),
  segmentation_id: prop.integer('The VLAN that the server sees it on.').required().range({ min: 1, max: 4094 }),
});

const properties = {
  name,
  port: prop.idOf('neutron.port', 'The port that a server plugs in to.').required().sentAs('port_id').immutable(),
  sub_ports: prop.list('The ports that it carries.', subPort).updatable(),
  description,
  admin_state_up: prop.boolean('Whether its ports may be changed.').updatable(),
};

const isSubPorts = (property: string): boolean => property === 'sub_ports';
const keyOf = (port: Document): string => `${port.port_id} ${port.segmentation_type} ${port.segmentation_id}`;

function without(ports: Document[], others: Document[]): Document[] {
  const keys = new Set(others.map(keyOf));
  return ports.filter((port) => !keys.has(keyOf(port)));
}

async function setSubPorts(context: Context<Infer<typeof properties>>, item: RestItem): Promise<void> {
  const wanted = (fieldsOf(properties, context.properties, isSubPorts).sub_ports ?? []) as Document[];
  const current = await item.get<{ sub_ports: Document[]; admin_state_up: boolean }>();
  if (!current.admin_state_up) await item.change(context, { admin_state_up: true });
  const steps = {
    remove_subports: without(current.sub_ports, wanted).map(({ port_id }) => ({ port_id })),
    add_subports: without(wanted, current.sub_ports),
  };
  for (const [action, sub_ports] of Object.entries(steps).filter(([, ports]) => ports.length > 0)) {
    await whenAllowed(
      context,
      // Another trunk of the stack may be about to let a port go.
      ({ status }) => (status === 409 ? 'perhaps' : 'never'),
      () => item.service.put(`${item.path}/${action}`, { sub_ports }, { repeatable: false }),
    );
  }
  await item.ready(context);
  if (context.properties.admin_state_up === false) await item.change(context, { admin_state_up: false });
}

export const trunk = neutronResource({
  type: 'OS::Neutron::Trunk',
  description: 'Carries several ports to a server through one, as VLANs.',
  api: trunks,
  listed: { kind: 'trunk', partOf: 'port' },
  effects: {
    delete: downtime('The ports that it carries lose their connection.'),
    update: {
      sub_ports: whenItemLeaves(downtime('A port that it carries loses its connection.')),
      // A disabled trunk still carries traffic.
      admin_state_up: undefined,
    },
  },
  properties,
  attributes: attr.stable({ port_id: ['string', 'Its port. A server that uses this comes after the trunk.'] }),
  claims: ({ properties: { port, sub_ports = [] } }) =>
    [port, ...sub_ports.map((each) => each.port)].map((id) => `trunk of ${id}`),
  async delete(context) {
    if (context.physicalId === undefined) return;
    const item = new RestItem(trunks, context.cloud, context.physicalId);
    // Neutron deletes no trunk that is disabled.
    if ((await item.read())?.admin_state_up === false) await item.change(context, { admin_state_up: true });
    await item.delete(context);
  },
  setters: { sub_ports: setSubPorts },
  drift: (found, { properties: given }, document) => ({
    ...found,
    ...driftedFields(properties, { sub_ports: given.sub_ports ?? [] }, document, isSubPorts),
  }),
});
