// From a catalog's URL to a service's versioned root and its microversions.
import type { ServiceKind } from './catalog.js';

interface Version {
  readonly id: string;
  readonly status?: string;
  readonly version?: string;
  readonly max_version?: string;
}

export interface VersionDocument {
  readonly version?: Version;
  readonly versions?: readonly Version[] | { readonly values: readonly Version[] };
}

export interface Api {
  readonly root: string;
  /** The highest that both sides know. */
  readonly microversion?: string;
}

/** Microversions are not decimals: 2.20 is later than 2.3. */
export function compareVersions(left: string, right: string): number {
  return left.localeCompare(right, 'en', { numeric: true });
}

export function earlierVersion(left: string, right: string): string {
  return compareVersions(left, right) <= 0 ? left : right;
}

function versionsIn({ version, versions = [] }: VersionDocument = {}): readonly Version[] {
  if (version) return [version];
  return Array.isArray(versions) ? versions : (versions as { values: readonly Version[] }).values;
}

/** Links in version documents are ignored, since behind a proxy they often name the wrong host or scheme. */
export async function discover(
  kind: ServiceKind,
  endpoint: string,
  projectId: string,
  read: (url: string) => Promise<VersionDocument | undefined>,
): Promise<Api> {
  const url = endpoint.replace(/[%$]\((project|tenant)_id\)s/, projectId).replace(/\/+$/, '');
  const [, base = url, listed] = /^(.+?\/\/.+)\/(v\d+(?:\.\d+)?)(?:\/[^/]+)?$/.exec(url) ?? [];
  let version = listed ?? kind.version;
  if (!version) {
    const offered = versionsIn(await read(`${base}/`));
    version = offered.find(({ status = '' }) => /^(current|stable)$/i.test(status))?.id;
  }
  const root = listed || !version ? url : `${base}/${version}${kind.projectInPath ? `/${projectId}` : ''}`;
  if (!kind.microversions) return { root };

  const offered = versionsIn((await read(`${base}/${version}/`)) ?? (await read(`${base}/`)));
  const chosen = offered.find(({ id }) => id === version || id === `${version}.0`);
  const highest = chosen?.max_version || chosen?.version;
  return { root, microversion: highest ? earlierVersion(highest, kind.microversions.highest) : undefined };
}
