// What is known of each service, and where the catalog says that it is.
import type { CloudConfig } from './config.js';

export interface CatalogEntry {
  readonly type: string;
  readonly endpoints: readonly { interface: string; url: string; region?: string; region_id?: string }[];
}

export interface ServiceKind {
  /** The types under which catalogs list it, best first. */
  readonly types: readonly string[];
  /** The major version that Convect speaks. Without one, the service's current version is used. */
  readonly version?: string;
  /** Its paths have the project's id after the version. */
  readonly projectInPath?: boolean;
  /** Its name in the header OpenStack-API-Version, and the highest microversion that Convect knows. */
  readonly microversions?: { readonly name: string; readonly highest: string };
}

const KINDS: readonly ServiceKind[] = [
  { types: ['compute'], version: 'v2.1', microversions: { name: 'compute', highest: '2.96' } },
  {
    types: ['block-storage', 'volumev3', 'block-store', 'volume'],
    version: 'v3',
    projectInPath: true,
    microversions: { name: 'volume', highest: '3.70' },
  },
  { types: ['network'], version: 'v2.0' },
  { types: ['image'], version: 'v2' },
  { types: ['identity'], version: 'v3' },
  { types: ['load-balancer'], version: 'v2' },
  { types: ['dns'], version: 'v2' },
  { types: ['key-manager'], version: 'v1' },
  { types: ['alarm', 'alarming'], version: 'v2' },
  { types: ['object-store'], version: 'v1' },
  { types: ['orchestration'], version: 'v1', projectInPath: true },
  {
    types: ['shared-file-system', 'sharev2', 'share'],
    version: 'v2',
    // Later ones change how access rules and share networks are read.
    microversions: { name: 'shared-file-system', highest: '2.44' },
  },
  { types: ['database'], version: 'v1.0', projectInPath: true },
  {
    types: ['container-infrastructure-management', 'container-infra'],
    version: 'v1',
    microversions: { name: 'container-infra', highest: '1.10' },
  },
  { types: ['message', 'messaging'], version: 'v2' },
  { types: ['workflow', 'workflowv2'], version: 'v2' },
];

export function kindOf(type: string): ServiceKind {
  return KINDS.find((kind) => kind.types.includes(type)) ?? { types: [type] };
}

/** A setting of one service, such as `block_storage_endpoint_override`, under any of the service's names. */
export function settingOf(config: CloudConfig, kind: ServiceKind, name: string): string | undefined {
  const values = kind.types.map((type) => config[`${type.replaceAll('-', '_')}_${name}`]);
  return values.find((value) => value !== undefined)?.toString();
}

type Endpoint = CatalogEntry['endpoints'][number];

const regionOf = (endpoint: Endpoint): string | undefined => endpoint.region_id ?? endpoint.region ?? undefined;

export const interfaceOf = (config: CloudConfig, kind: ServiceKind): string =>
  (settingOf(config, kind, 'interface') ?? config.interface ?? 'public').replace(/URL$/, '');

function endpointsOf(config: CloudConfig, kind: ServiceKind, catalog: readonly CatalogEntry[]): Endpoint[] {
  return kind.types
    .flatMap((type) => catalog.filter((entry) => entry.type === type))
    .flatMap((entry) => entry.endpoints ?? [])
    .filter((endpoint) => endpoint.interface === interfaceOf(config, kind));
}

/** The regions that could hold a stack. The first, which is the default, is Nova's first. */
export function regionsIn(config: CloudConfig, catalog: readonly CatalogEntry[]): string[] {
  const types = new Set(['compute', 'network', ...catalog.map(({ type }) => type)]);
  // One Keystone serves all regions, whichever it is listed under.
  types.delete('identity');
  const endpoints = [...types].flatMap((type) => endpointsOf(config, kindOf(type), catalog));
  return [...new Set(endpoints.flatMap((endpoint) => regionOf(endpoint) ?? []))];
}

export const regionFor = (
  config: CloudConfig,
  kind: ServiceKind,
  catalog: readonly CatalogEntry[],
): string | undefined => settingOf(config, kind, 'region_name') ?? config.region_name ?? regionsIn(config, catalog)[0];

/** A service that the region lacks is never taken from another region. */
export function findEndpoint(
  config: CloudConfig,
  kind: ServiceKind,
  catalog: readonly CatalogEntry[],
): string | undefined {
  const override = settingOf(config, kind, 'endpoint_override');
  if (override) return override;
  const region = regionFor(config, kind, catalog);
  const endpoints = endpointsOf(config, kind, catalog);
  const own = endpoints.find((each) => each.region_id === region || each.region === region);
  return (own ?? endpoints.find((each) => !regionOf(each) || kind.types[0] === 'identity'))?.url;
}
