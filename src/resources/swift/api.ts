// Swift keeps settings in headers, and lists are bare arrays.
import { type CheckContext, type Cloud, segment, unlessGone } from '../../plugin/index.js';

export const SERVICE = 'object-store';

export type Headers = Record<string, string>;

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
/** The end of the names of headers that hold a key to the container or the account. */
export const KEY_HEADER = /(temp[-_]url[-_]key([-_]2)?|sync-key)$/i;

const recoded = (
  headers: Readonly<Record<string, string | undefined>>,
  from: BufferEncoding,
  to: BufferEncoding,
): Headers =>
  Object.fromEntries(
    Object.entries(headers).map(([name, value = '']) => [name, Buffer.from(value, from).toString(to)]),
  );

/** The account is at the empty path. */
export const containerPath = (name: string): string => `/${segment(name)}`;

/** Slashes stay as they are, since Apache answers 404 to %2F. Around a dot they cannot, or the path would lead elsewhere. */
export function objectPath(container: string, object: string): string {
  const parts = object.split('/');
  const hasDots = parts.some((part) => part === '.' || part === '..');
  return `${containerPath(container)}/${hasDots ? segment(object) : parts.map(encodeURIComponent).join('/')}`;
}

/** `undefined` if there is nothing at the path. Swift's headers are UTF-8, and HTTP clients take them for Latin-1. */
export async function headersOf(cloud: Cloud, path: string): Promise<Headers | undefined> {
  const reply = await unlessGone(cloud.service(SERVICE).request('HEAD', path));
  return reply && recoded(reply.headers, 'latin1', 'utf8');
}

export async function sendHeaders(
  cloud: Cloud,
  method: 'PUT' | 'POST',
  path: string,
  headers: Headers,
  body?: string,
): Promise<void> {
  await cloud
    .service(SERVICE)
    .request(method, path, { headers: recoded(headers, 'utf8', 'latin1'), body, repeatable: true });
}

export function checkMetadata(report: CheckContext<unknown>['report'], property: string, metadata: object = {}): void {
  for (const [key, value] of Object.entries(metadata)) {
    if (!HEADER_NAME.test(key)) report.error([property, key], `"${key}" cannot be part of a header's name.`);
    if (typeof value === 'string' && /[\r\n\0]/.test(value))
      report.error([property, key], 'A header must be one line.');
  }
}

/** The names of a container's first objects. */
export async function someObjects(cloud: Cloud, container: string, limit: number): Promise<string[]> {
  const query = { format: 'json', limit };
  const listed = await unlessGone(cloud.service(SERVICE).get<{ name: string }[]>(containerPath(container), { query }));
  return (listed ?? []).map(({ name }) => name);
}
