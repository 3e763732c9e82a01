// A resource's metadata: from the query API, or else the last copy that this server got.
import { readFileSync, statSync } from 'node:fs';
import { writePrivate } from './disk.js';
import { Field, isRecord, parseJson } from './fields.js';
import { debug } from './log.js';
import { type Access, namesCredentials, QueryApi } from './query-api.js';
import { bootMetadata, userDataPath } from './user-data.js';

export interface Target extends Access {
  readonly stack?: string;
  readonly resource?: string;
}

/** The paths are those of Heat's tools, since templates read them. */
function copyPath(resource?: string): string {
  return `/var/cache/heat-cfntools/last_metadata${resource ? `_${encodeURIComponent(resource)}` : ''}`;
}

function modifiedAt(path: string | undefined): number {
  return (path && statSync(path, { throwIfNoEntry: false })?.mtimeMs) || 0;
}

/** A copy from before the user data came with the image, and is another server's. */
export function keptMetadata(resource?: string): unknown {
  const path = copyPath(resource);
  const isOurs = modifiedAt(path) > modifiedAt(userDataPath('cfn-init-data'));
  return isOurs ? parseJson(readFileSync(path, 'utf8'), path) : undefined;
}

export function keepMetadata(metadata: unknown, resource?: string): void {
  for (const path of new Set([copyPath(resource), copyPath()])) writePrivate(path, JSON.stringify(metadata ?? null));
}

export async function metadataOf(target: Target): Promise<Field> {
  const { stack, resource } = target;
  const mustAsk = namesCredentials(target) || Boolean(target.url);
  if (stack && resource && (mustAsk || !userDataPath('cfn-init-data')))
    return new Field((await new QueryApi(target).describe(stack, resource)).metadata, 'Metadata');
  if (mustAsk) throw new Error('--stack and --resource are required with keys, a role or a URL.');
  debug('Using the metadata that is on this server');
  const local = keptMetadata(resource) ?? keptMetadata() ?? bootMetadata().value;
  if (!local) throw new Error('The user data left no metadata on this server: give --stack and --resource.');
  return new Field(local, 'Metadata');
}

/** A path has dots between keys. A key with a dot of its own goes in single quotes. */
export function valueAt(value: unknown, path: string): unknown {
  let found = value;
  for (const [bare, quoted] of path.matchAll(/'([^']*)'|[^.]+/g)) {
    const key = quoted ?? bare;
    found = isRecord(found) && Object.hasOwn(found, key) ? found[key] : undefined;
  }
  return found;
}
