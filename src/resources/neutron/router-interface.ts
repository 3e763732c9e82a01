import {
  defineResource,
  downtime,
  type Infer,
  prop,
  type ReadContext,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { exactlyOne } from '../shared/checks.js';
import { byUniqueKey } from '../shared/identity.js';
import { whenAllowed } from '../shared/patience.js';
import { outlookOf } from '../shared/rest-item.js';
import { routers } from './api.js';
import { legOf, routesGiven } from './order.js';
import type { Port } from './port-settings.js';

const properties = {
  router: prop.idOf('neutron.router', 'The router.').required(),
  router_id: prop.string('An old name of "router".').replacedBy('router'),
  subnet_id: prop.string('An old name of "subnet".').replacedBy('subnet'),
  subnet: prop.idOf('neutron.subnet', 'A subnet, whose gateway address the router takes.'),
  port_id: prop.string('An old name of "port".').replacedBy('port'),
  port: prop.idOf('neutron.port', 'A port for the router to use.'),
};

type Properties = Infer<typeof properties>;

const targetOf = ({ subnet, port }: Properties): Record<string, string | undefined> =>
  subnet ? { subnet_id: subnet } : { port_id: port };

/** Heat's form of the id. */
const physicalIdOf = ({ router, subnet, port }: Properties): string =>
  subnet ? `${router}:subnet_id=${subnet}` : `${router}:port_id=${port}`;

async function routerPort({ cloud, properties: given }: ReadContext<Properties>): Promise<Port | undefined> {
  const all = await cloud.service('network').list<Port>('/ports', 'ports', { query: { device_id: given.router } });
  return all
    .filter(({ device_owner }) => /interface/.test(String(device_owner)))
    .find(({ id, fixed_ips }) => id === given.port || fixed_ips.some(({ subnet_id }) => subnet_id === given.subnet));
}

export const routerInterface = defineResource({
  type: 'OS::Neutron::RouterInterface',
  description: 'Joins a router to a subnet.',
  service: 'network',
  properties,
  check: (context) => exactlyOne(context, 'subnet', 'port'),
  order: (context) => ({ provides: [...routesGiven(context, context.properties), legOf(context.properties.router)] }),
  claims: ({ properties: given }) => [given.subnet ? `gateway address of ${given.subnet}` : physicalIdOf(given)],
  usage: ({ subnet }) => ({ ports: subnet ? 1 : 0 }),
  deleteEffect: ({ properties: { port } }) => ({
    ...downtime('The subnet loses its route through the router.'),
    // Neutron deletes an interface's port, whoever made it.
    cascades: port ? [{ noun: 'port', physicalId: port }] : [],
  }),
  read: routerPort,
  usable: async (context) => context.physicalId !== undefined && (await routerPort(context)) !== undefined,

  ...byUniqueKey<Properties>({
    describe: ({ router, subnet, port }) => `An interface of the router ${router} on ${subnet || port}`,
    look: async (context) => ((await routerPort(context)) ? physicalIdOf(context.properties) : undefined),
    async send({ cloud, properties: given }) {
      const path = `/routers/${segment(given.router)}/add_router_interface`;
      await cloud.service('network').put(path, targetOf(given), { repeatable: false });
      return physicalIdOf(given);
    },
  }),

  async delete(context) {
    if (context.physicalId === undefined) return;
    const path = `/routers/${segment(context.properties.router)}/remove_router_interface`;
    const remove = (): Promise<unknown> => context.cloud.service('network').put(path, targetOf(context.properties));
    await whenAllowed(context, outlookOf(routers, 'delete'), () => unlessGone(remove()));
  },
});
