// One DHCP and one L3 agent. They host only what an administrator gives them.

import type { Collection, Owned } from '../core/collection.js';
import { type Context, noContent, ok, param, type Route, route } from '../core/context.js';
import { requireAdmin } from '../core/dialect.js';
import { conflict, notFound } from '../core/fault.js';
import { readOnly, text } from '../core/fields.js';
import { readMember } from '../core/form.js';
import { unique } from '../core/values.js';
import { neutronCollection, neutronDialect } from './dialect.js';
import { networks } from './networks.js';
import { routers } from './routers.js';

type Kind = 'dhcp' | 'l3';

export const agents: Collection<Owned> = neutronCollection<Owned>({
  kind: 'agents',
  singular: 'agent',
  title: 'Agent',
  access: 'public',
  plain: true,
  operations: ['list', 'show'],
  missing: (id) => notFound(`Agent with id=${id} could not be found`, 'AgentNotFound'),
  fields: {
    agent_type: readOnly(),
    binary: readOnly(),
    host: readOnly('sandbox'),
    availability_zone: readOnly('nova'),
    admin_state_up: readOnly(true),
    alive: readOnly(true),
  },
  visible: () => false,
});

export function seedAgents(context: Context): void {
  for (const kind of ['dhcp', 'l3']) {
    agents.create(
      context,
      {},
      { agent_type: `${kind.toUpperCase()} agent`, binary: `neutron-${kind}-agent`, _kind: kind },
    );
  }
}

function schedulerRoutes(kind: Kind, hosted: Collection): Route[] {
  const { kind: plural, singular } = hosted.spec;
  const path = `/agents/:id/${kind}-${plural}`;
  const hostsOf = (context: Context, id: string): string[] => (hosted.get(context, id)._agent_ids ?? []) as string[];
  function agentId(context: Context): string {
    requireAdmin(context, neutronDialect, 'get', `${kind}-${plural}`);
    if (agents.get(context)._kind !== kind) throw agents.missing(param(context));
    return param(context);
  }
  return [
    route('GET', `/${plural}/:id/${kind}-agents`, (context) => {
      requireAdmin(context, neutronDialect, 'get', `${kind}-agents`);
      return ok({
        agents: hostsOf(context, param(context)).map((id) => agents.view(context, agents.get(context, id))),
      });
    }),
    route('GET', path, (context) =>
      ok({ [plural]: hosted.find(context, { _agent_ids: agentId(context) }).map((doc) => hosted.view(context, doc)) }),
    ),
    route('POST', path, (context) => {
      const agent = agentId(context);
      const id = readMember<string>(context, neutronDialect, `${singular}_id`, text());
      hosted.save(context, hosted.get(context, id), { _agent_ids: unique([...hostsOf(context, id), agent]) });
      return { status: 201, body: null };
    }),
    route('DELETE', `${path}/:hosted`, (context) => {
      const agent = agentId(context);
      const id = param(context, 'hosted');
      if (!hostsOf(context, id).includes(agent))
        throw conflict(`The ${singular} ${id} is not hosted by the agent ${agent}.`);
      hosted.save(context, hosted.get(context, id), {
        _agent_ids: hostsOf(context, id).filter((other) => other !== agent),
      });
      return noContent;
    }),
  ];
}

export const agentRoutes: Route[] = [...schedulerRoutes('dhcp', networks), ...schedulerRoutes('l3', routers)];
