// A server as it passes between engines.

import type { Handover } from '../../../plugin/index.js';
import { hasMadeUpName } from '../../neutron/port-settings.js';
import { idOf } from '../../shared/identity.js';
import { RestItem } from '../../shared/rest-item.js';
import { abandonPolling, adoptPolling } from '../../software/polling.js';
import { servers } from '../api.js';
import { serverAgentSettings, takesDeployments } from './agent.js';
import { assign, ownPorts, portsOf } from './ports.js';
import type { Properties } from './properties.js';

export const handover: Handover<Properties> = {
  asksHeat: [],
  async adopt(context) {
    const { cloud, properties, inherited } = context;
    const server = await new RestItem(servers, cloud, idOf(context)).read<{ image: { id?: string } }>();
    if (!server) return;
    // A newer image with the same name must not rebuild it.
    if (server.image.id) context.pin('image', server.image.id);

    const nics = (properties.networks ?? []).map((nic) => ({ ...nic }));
    const made = (await portsOf(context)).filter(
      (port) => hasMadeUpName(port) || inherited.data.internal_ports?.includes(port.id),
    );
    const own = [...assign(nics, made)].flatMap(([nic, { id }]) => (nic.port ? [] : id));
    if (own.length > 0) context.keep({ adoptedPorts: own });
    if (takesDeployments(context)) adoptPolling(context, serverAgentSettings);
  },
  async abandon(context) {
    // Nova deletes the ports that it made, which have no name.
    const named = (await ownPorts(context)).filter(({ name }) => name);
    return { internal_ports: JSON.stringify(named.map(({ id }) => ({ id }))), ...(await abandonPolling(context)) };
  },
};
