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

const numbersIn = (version: string): number[] => version.match(/\d+/g)?.map(Number) ?? [];

/** Microversions are not decimals: 2.20 is later than 2.3. */
export function compareVersions(left: string, right: string): number {
  const [lefts, rights] = [numbersIn(left), numbersIn(right)];
  return lefts.map((number, index) => number - (rights[index] ?? -1)).find(Boolean) ?? lefts.length - rights.length;
}

export function earlierVersion(left: string, right: string): string {
  return compareVersions(left, right) <= 0 ? left : right;
}

/** How discovery asks a service. Each gives `undefined` if the service does not say. */
export interface Prober {
  versions(url: string): Promise<VersionDocument | undefined>;
  /** The microversion that answers a call for the latest, under this root. A guessed root may not exist. */
  latest(root: string, isGuess: boolean): Promise<string | undefined>;
}

function versionsIn({ version, versions = [] }: VersionDocument = {}): readonly Version[] {
  const listed = version ? [version] : Array.isArray(versions) ? versions : (versions as { values: unknown })?.values;
  return Array.isArray(listed) ? listed.filter((each) => typeof each?.id === 'string') : [];
}

/** Links in version documents are ignored, since behind a proxy they often name the wrong host or scheme. */
export async function discover(kind: ServiceKind, endpoint: string, projectId: string, prober: Prober): Promise<Api> {
  const url = endpoint.replace(/[%$]\((project|tenant)_id\)s/, projectId).replace(/\/+$/, '');
  const [, base = url, listed, project = ''] = /^(.+?\/\/.+)\/(v\d+(?:\.\d+)?)(\/[^/]+)?$/.exec(url) ?? [];
  let version = listed ?? kind.version;
  if (!version) {
    const offered = versionsIn(await prober.versions(`${base}/`));
    version = offered.find(({ status = '' }) => /^(current|stable)$/i.test(status))?.id;
  }
  const root = listed || !version ? url : `${base}/${version}${kind.projectInPath ? `/${projectId}` : ''}`;
  const { microversions } = kind;
  if (!microversions) return { root };

  // A catalog may list an old root that has no microversions, such as Nova's /v2, while the current one is beside it.
  const current = listed && listed !== kind.version ? [[kind.version, `${base}/${kind.version}${project}`]] : [];
  for (const [id, candidate = root] of [...current, [version, root]]) {
    const offered = versionsIn((await prober.versions(`${base}/${id}/`)) ?? (await prober.versions(`${base}/`)));
    const chosen = offered.find((each) => each.id === id || each.id === `${id}.0`);
    // A gateway may keep version documents to itself.
    const highest = chosen ? chosen.max_version || chosen.version : await prober.latest(candidate, candidate !== root);
    if (highest) return { root: candidate, microversion: earlierVersion(highest, microversions.highest) };
  }
  return { root };
}
