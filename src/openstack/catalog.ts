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
  { types: ['container-infrastructure-management', 'container-infra'], version: 'v1' },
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

export function findEndpoint(
  config: CloudConfig,
  kind: ServiceKind,
  catalog: readonly CatalogEntry[],
): string | undefined {
  const override = settingOf(config, kind, 'endpoint_override');
  if (override) return override;
  const wanted = (settingOf(config, kind, 'interface') ?? config.interface ?? 'public').replace(/URL$/, '');
  const region = settingOf(config, kind, 'region_name') ?? config.region_name;
  return kind.types
    .flatMap((type) => catalog.filter((entry) => entry.type === type))
    .flatMap((entry) => entry.endpoints)
    .find((each) => each.interface === wanted && (!region || each.region_id === region || each.region === region))?.url;
}
