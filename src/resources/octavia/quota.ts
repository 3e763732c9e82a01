import {
  type Document,
  defineResource,
  type Infer,
  prop,
  type ReadContext,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { driftedFields } from '../shared/observed.js';
import { limit } from '../shared/quota.js';
import { SERVICE } from './api.js';

const limits = {
  healthmonitor: limit('health monitors'),
  listener: limit('listeners'),
  loadbalancer: limit('load balancers'),
  pool: limit('pools'),
  member: limit('pool members'),
};
const NAMES = Object.keys(limits) as (keyof typeof limits)[];
const properties = { project: prop.idOf('keystone.project', 'The project to limit.').required(), ...limits };

type Quota = ReadContext<Infer<typeof properties>>;

const pathOf = (context: Quota): string => `/lbaas/quotas/${segment(context.properties.project)}`;

/** Null puts a limit back to the cloud's default. */
async function set(context: Quota, names: readonly (keyof typeof limits)[]): Promise<void> {
  const quota = Object.fromEntries(names.map((name) => [name, context.properties[name] ?? null]));
  await context.cloud.service(SERVICE).put(pathOf(context), { quota });
}

async function read(context: Quota): Promise<Document> {
  const { quota } = await context.cloud.service(SERVICE).get<{ quota: Document }>(pathOf(context));
  return { loadbalancer: quota.load_balancer, healthmonitor: quota.health_monitor, ...quota };
}

export const quota = defineResource({
  type: 'OS::Octavia::Quota',
  description: "Limits on a project's load balancers.",
  service: SERVICE,
  properties,
  check({ properties: given, report }) {
    if (NAMES.every((name) => given[name] === undefined)) report.error([], `Set one or more of ${NAMES.join(', ')}.`);
  },
  claims: ({ properties: { project } }) => [`load balancer quota of ${project}`],
  create: (context) =>
    set(
      context,
      NAMES.filter((name) => context.properties[name] !== undefined),
    ),
  update: (context, { changed }) =>
    set(
      context,
      NAMES.filter((name) => changed.has(name)),
    ),
  delete: (context) => unlessGone(context.cloud.service(SERVICE).delete(pathOf(context))),
  read,
  observe: async (context) => driftedFields(limits, context.properties, await read(context), () => true),
});
