// What `cloud check` finds out about a cloud. It only reads.
import type { Catalog } from '../engine/index.js';
import { CloudError, CloudUnavailable, type Session } from '../openstack/index.js';

export interface ServiceReport {
  readonly type: string;
  readonly url: string | null;
  readonly microversion: string | null;
  /** Why it cannot be used. */
  readonly error: string | null;
}

export interface CloudReport {
  readonly user: { readonly id: string; readonly name: string };
  readonly project: { readonly id: string; readonly name: string };
  readonly roles: readonly string[];
  readonly region: string | null;
  readonly services: readonly ServiceReport[];
  /** What would not work there. */
  readonly limits: readonly string[];
}

/** A read that any member may make, since finding an endpoint alone calls nothing. */
const PROBES: Readonly<Record<string, string>> = {
  compute: '/limits',
  'block-storage': '/limits',
  network: '/networks',
  image: '/images',
  'load-balancer': '/lbaas/loadbalancers',
  dns: '/zones',
  'key-manager': '/secrets',
  alarm: '/alarms',
  'object-store': '',
  'shared-file-system': '/shares',
  database: '/instances',
};

const MICROVERSIONS = [
  ['compute', '2.37', 'servers cannot be made'],
  ['block-storage', '3.47', 'a volume cannot be made from a backup'],
] as const;

async function examine(session: Session, type: string): Promise<ServiceReport> {
  const service = session.service(type);
  try {
    const probe = PROBES[type];
    if (probe !== undefined) await service.get(probe, { query: probe === '/limits' ? {} : { limit: 1 } });
    return { type, url: await service.url(), microversion: (await service.microversion()) ?? null, error: null };
  } catch (error) {
    if (!(error instanceof CloudError || error instanceof CloudUnavailable)) throw error;
    return { type, url: (await service.endpoint()) ?? null, microversion: null, error: error.message };
  }
}

export async function reportOn(session: Session, catalog: Catalog): Promise<CloudReport> {
  const { user, project, roles = [] } = await session.login();
  const regions = await session.regions();
  const region = session.config.region_name ?? regions[0];
  if (region && regions.length > 0 && !regions.includes(region))
    throw new Error(
      `The cloud "${session.name}" has no region "${region}". Set region_name to one of: ${regions.join(', ')}.`,
    );

  const typesOf = new Map<string, string[]>([['image', []]]);
  for (const [type, { handlers }] of catalog.types)
    if (handlers.service) typesOf.set(handlers.service, [...(typesOf.get(handlers.service) ?? []), type]);
  const found: string[] = [];
  const limits: string[] = [];
  for (const [service, types] of [...typesOf].sort()) {
    if (await session.hasService(service)) found.push(service);
    else limits.push(`There is no ${service} service, so these types cannot be used: ${types.sort().join(', ')}.`);
  }
  const services = await Promise.all(found.map((type) => examine(session, type)));
  for (const [type, version, loss] of MICROVERSIONS) {
    if (services.some((each) => each.type === type && !each.error) && !(await session.service(type).supports(version)))
      limits.push(`The ${type} service lacks microversion ${version}, so ${loss}.`);
  }
  const names = roles.map(({ name }) => name).sort();
  if (names.every((name) => name === 'reader')) limits.push('With only the role reader, nothing can be made.');
  else if (!names.includes('admin'))
    limits.push('Without the role admin, types such as flavors, quotas and users are likely to be refused.');
  return {
    user: { id: user.id, name: user.name },
    project: { id: project.id, name: project.name },
    roles: names,
    region: region ?? null,
    services,
    limits,
  };
}
