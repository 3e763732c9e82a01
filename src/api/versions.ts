// Version negotiation, as Heat does it.
import type { IncomingMessage } from 'node:http';

/** Spells every request for version 1 as `/v1/...`, and sends those for any other to the list of versions. */
export function versionedUrl({ url = '/', headers: { accept = '' } }: IncomingMessage): string {
  if (url.startsWith('/v1/')) return url;
  const inPath = /^\/v(\d+(?:\.\d+)?)(?=$|[/?])/.exec(url);
  const version = (inPath ?? /^application\/vnd\.openstack\.orchestration-v(\d+(?:\.\d+)?)/.exec(accept))?.[1];
  if (/^\/(versions\/?)?($|\?)/.test(url) || (version !== undefined && Number(version) !== 1)) return '/';
  return version === undefined ? url : `/v1${url.slice(inPath?.[0].length ?? 0)}`;
}

export const versionDocument = (origin: string): object => ({
  id: 'v1.0',
  status: 'CURRENT',
  links: [{ rel: 'self', href: `${origin}/v1/` }],
});
