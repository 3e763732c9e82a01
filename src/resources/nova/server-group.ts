import { CloudError, type Document, type Infer, prop, type ReadContext } from '../../plugin/index.js';
import { AS_MADE, lookAlikes, onlyId } from '../shared/identity.js';
import { lookedUp } from '../shared/inventory.js';
import { restResource } from '../shared/rest-resource.js';
import { serverGroups } from './api.js';

const SINGLE_POLICY = '2.64';

const properties = {
  name: prop.string('Display name.'),
  policies: prop
    .list('Where its servers go, relative to each other.', prop.string('A policy.'))
    .default(['anti-affinity'])
    .oneOf('anti-affinity', 'affinity', 'soft-anti-affinity', 'soft-affinity'),
  rules: prop.object('Limits for the policy.', {
    max_server_per_host: prop.number('With anti-affinity, how many of its servers may share a host.'),
  }),
};

type Properties = Infer<typeof properties>;

const nameOf = (context: ReadContext<Properties>): string => context.properties.name || context.defaultName();

async function namesakes(context: ReadContext<Properties>): Promise<Document[]> {
  const all = await context.cloud.service('compute').list('/os-server-groups', 'server_groups');
  return all.filter(({ name }) => name === nameOf(context));
}

export const serverGroup = restResource({
  type: 'OS::Nova::ServerGroup',
  description: 'Keeps servers together or apart.',
  api: serverGroups,
  inventory: lookedUp('server_group', serverGroups),
  properties,
  async check({ cloud, properties: { rules }, report }) {
    if (rules && cloud && !(await cloud.service('compute').supports(SINGLE_POLICY))) {
      report.error('rules', `Rules need the compute microversion ${SINGLE_POLICY}, which this cloud lacks.`);
    }
  },

  handover: AS_MADE,
  usage: () => ({ 'server groups': 1 }),

  // An unfinished one must be cleared up first, or it would take its successor for a look-alike.
  claims: ({ properties: { name }, data }) => (name && !data.wasMade ? [`server group ${name}`] : []),

  /** A group has no field for a marker, so with a name of the user's there is no telling whose a new one is. */
  async find(context) {
    if (!context.properties.name) return onlyId(await namesakes(context));
    const earlier = context.data.namesakes as string[] | undefined;
    if (!earlier) return undefined;
    const candidates = (await namesakes(context)).map(({ id }) => String(id)).filter((id) => !earlier.includes(id));
    if (candidates.length > 0) throw lookAlikes(candidates);
    return undefined;
  },

  async create(context) {
    if (context.physicalId !== undefined) return;
    const { name, policies, rules } = context.properties;
    const compute = context.cloud.service('compute');
    const policy = (await compute.supports(SINGLE_POLICY)) ? { policy: policies[0], rules } : { policies };
    if (name) await context.record({ data: { namesakes: (await namesakes(context)).map(({ id }) => String(id)) } });
    try {
      const body = { server_group: { name: nameOf(context), ...policy } };
      const reply = await compute.post<{ server_group: { id: string } }>('/os-server-groups', body);
      await context.record({ physicalId: reply.server_group.id, data: { namesakes: undefined, wasMade: true } });
    } catch (error) {
      if (error instanceof CloudError && error.status < 500) await context.record({ data: { namesakes: undefined } });
      throw error;
    }
  },
});
