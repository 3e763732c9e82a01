// Share networks, and the security services on them.

import { Collection, type Owned } from '../core/collection.js';
import { type Context, ok } from '../core/context.js';
import { conflict, forbidden } from '../core/fault.js';
import { choice, text } from '../core/fields.js';
import { readBody } from '../core/form.js';
import { actionRoute } from '../core/rest.js';
import { subnets } from '../neutron/subnets.js';
import { manilaDialect, named, optional } from './dialect.js';

const serviceIdsOf = (network: Owned | undefined): string[] => (network?._service_ids ?? []) as string[];

export const securityServices: Collection<Owned> = new Collection<Owned>({
  dialect: manilaDialect,
  kind: 'security_services',
  singular: 'security_service',
  title: 'Security service',
  summary: ['id', 'name', 'type'],
  fields: {
    ...named,
    type: choice('ldap', 'kerberos', 'active_directory').required(),
    ...Object.fromEntries(['dns_ip', 'server', 'domain', 'user', 'password'].map((name) => [name, optional])),
  },
  filters: {
    share_network_id: (context, { id }, [network]) => serviceIdsOf(shareNetworks.peek(context, network)).includes(id),
  },
  deleting(context, { id }) {
    if (shareNetworks.first(context, { _service_ids: id }))
      throw forbidden('Cannot delete security service. It is assigned to share network(s)');
  },
});

export const shareNetworks: Collection<Owned> = new Collection<Owned>({
  dialect: manilaDialect,
  kind: 'share_networks',
  singular: 'share_network',
  title: 'Share network',
  summary: ['id', 'name'],
  fields: { ...named, neutron_net_id: optional, neutron_subnet_id: optional },
  view(context, { neutron_subnet_id }) {
    const subnet = subnets.peek(context, neutron_subnet_id as string | null);
    return {
      cidr: subnet?.cidr ?? null,
      ip_version: subnet?.ip_version ?? null,
      network_type: null,
      segmentation_id: null,
    };
  },
});

function serviceIn(context: Context, action: string): Owned {
  const given = readBody(context, manilaDialect, action, { security_service_id: text().required() });
  return securityServices.get(context, String(given.security_service_id));
}

export const shareNetworkActions = actionRoute(shareNetworks, {
  add_security_service(context, network) {
    const { id, type } = serviceIn(context, 'add_security_service');
    if (serviceIdsOf(network).some((other) => securityServices.peek(context, other)?.type === type))
      throw conflict(
        `Cannot add security service to share network. Security service with '${type}' type already added`,
      );
    return ok(
      shareNetworks.wrap(
        context,
        shareNetworks.save(context, network, { _service_ids: [...serviceIdsOf(network), id] }),
      ),
    );
  },
  remove_security_service(context, network) {
    const { id } = serviceIn(context, 'remove_security_service');
    const _service_ids = serviceIdsOf(network).filter((other) => other !== id);
    return ok(shareNetworks.wrap(context, shareNetworks.save(context, network, { _service_ids })));
  },
});
