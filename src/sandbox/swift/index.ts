import { createHash } from 'node:crypto';
import { type Context, noContent, ok, param, type Reply, type Route, route } from '../core/context.js';
import { badRequest, conflict, forbidden } from '../core/fault.js';
import type { Service } from '../core/service.js';
import type { Json } from '../core/store.js';
import { isoMicroseconds, pick } from '../core/values.js';
import {
  accounts,
  containers,
  type Headers,
  objects,
  type Stored,
  type StoredObject,
  swiftDialect,
  withHeaders,
} from './storage.js';
import { withTempUrls } from './temp-urls.js';

const ACCOUNT_HEADERS = /^x-account-meta-/;
const CONTAINER_HEADERS = /^x-(container-(meta-|read$|write$)|versions-location$)/;
const OBJECT_HEADERS = /^(x-object-meta-|content-(type|disposition|encoding)$)/;
const LONGEST_LIST = 10_000;
const LONGEST_NAME = 256;

function accountId(context: Context): string {
  if (param(context, 'account') !== `AUTH_${context.caller.projectId}`)
    throw forbidden('Access was denied to this resource.');
  return context.caller.projectId;
}

const containerId = (context: Context): string => `${accountId(context)}/${param(context, 'container')}`;
const objectId = (context: Context): string => `${containerId(context)}/${param(context, '*')}`;

function listing(context: Context, entries: Json[], headers: Headers): Reply {
  const query = context.url.searchParams;
  const page = entries
    .filter(
      ({ name }) => String(name).startsWith(query.get('prefix') ?? '') && String(name) > (query.get('marker') ?? ''),
    )
    .sort((a, b) => (String(a.name) < String(b.name) ? -1 : 1))
    .slice(0, Number(query.get('limit') ?? LONGEST_LIST));
  if (query.get('format') === 'json' || context.headers.accept?.includes('json')) return { ...ok(page), headers };
  return { status: page.length ? 200 : 204, headers, body: page.map(({ name }) => `${name}\n`).join('') };
}

function contentsOf(context: Context, { id }: Stored): { entries: Json[]; count: number; bytes: number } {
  const held = objects.find(context, { container_id: id });
  const entries = held.map((one) => ({
    ...pick(one, 'name', 'bytes', 'hash', 'last_modified'),
    content_type: one.headers['content-type'],
  }));
  return { entries, count: held.length, bytes: held.reduce((sum, one) => sum + one.bytes, 0) };
}

function showAccount(context: Context): Reply {
  const project_id = accountId(context);
  const entries = containers
    .find(context, { project_id })
    .map((one) => ({ name: one.name, ...pick(contentsOf(context, one), 'count', 'bytes') }));
  const headers = { ...accounts.peek(context, project_id)?.headers, 'x-account-container-count': `${entries.length}` };
  return listing(context, entries, headers);
}

function changeAccount(context: Context): Reply {
  const id = accountId(context);
  const headers = withHeaders(context, ACCOUNT_HEADERS, accounts.peek(context, id)?.headers);
  accounts.save(context, { id, project_id: id, name: `AUTH_${id}`, headers });
  return noContent;
}

function showContainer(context: Context): Reply {
  const container = containers.get(context, containerId(context));
  const { entries, count, bytes } = contentsOf(context, container);
  const totals = { 'x-container-object-count': `${count}`, 'x-container-bytes-used': `${bytes}` };
  return listing(context, entries, { ...container.headers, ...totals });
}

function putContainer(context: Context): Reply {
  const [id, name] = [containerId(context), param(context, 'container')];
  if (name.length > LONGEST_NAME)
    throw badRequest(`Container name length of ${name.length} longer than ${LONGEST_NAME}`);
  const before = containers.peek(context, id);
  const headers = withHeaders(context, CONTAINER_HEADERS, before?.headers);
  containers.save(context, { id, project_id: accountId(context), name, headers });
  return { status: before ? 202 : 201 };
}

/** Under Swift's name for an old version, which sorts by age. */
function archive(context: Context, older: StoredObject, container: string): void {
  const { id: container_id } = containers.get(context, `${older.project_id}/${container}`);
  const prefix = `${older.name.length.toString(16).padStart(3, '0')}${older.name}/`;
  let time = Date.now() * 100;
  while (objects.peek(context, `${container_id}/${prefix}${time}`)) time++;
  objects.save(context, { ...older, id: `${container_id}/${prefix}${time}`, container_id, name: `${prefix}${time}` });
}

function getObject(context: Context): Reply {
  const { headers, hash, last_modified, _content } = objects.get(context, objectId(context));
  const modified = new Date(`${last_modified.slice(0, 19)}Z`).toUTCString();
  return { ...ok(Buffer.from(_content, 'base64')), headers: { ...headers, etag: hash, 'last-modified': modified } };
}

function putObject(context: Context): Reply {
  const { id: container_id, project_id, headers } = containers.get(context, containerId(context));
  const older = objects.peek(context, objectId(context));
  if (older && context.headers['if-none-match'] === '*') return { status: 412 };
  if (older && headers['x-versions-location'])
    archive(context, older, decodeURIComponent(headers['x-versions-location']));
  const hash = createHash('md5').update(context.bytes).digest('hex');
  objects.save(context, {
    id: objectId(context),
    project_id,
    container_id,
    name: param(context, '*'),
    headers: withHeaders(context, OBJECT_HEADERS, { 'content-type': 'application/octet-stream' }),
    bytes: context.bytes.length,
    hash,
    last_modified: isoMicroseconds(),
    _content: context.bytes.toString('base64'),
  });
  return { status: 201, headers: { etag: hash } };
}

const routes: Route[] = [
  route('GET', '', showAccount),
  route('POST', '', changeAccount),
  route('GET', '/:container', showContainer),
  route('PUT', '/:container', putContainer),
  route('POST', '/:container', (context) => {
    containers.get(context, containerId(context));
    putContainer(context);
    return noContent;
  }),
  route('DELETE', '/:container', (context) => {
    const container = containers.get(context, containerId(context));
    if (objects.first(context, { container_id: container.id }))
      throw conflict('There was a conflict when trying to complete your request.');
    containers.remove(context, container);
    return noContent;
  }),
  withTempUrls(route('PUT', '/:container/*', putObject)),
  withTempUrls(route('GET', '/:container/*', getObject)),
  route('POST', '/:container/*', (context) => {
    const object = objects.get(context, objectId(context));
    objects.save(context, object, {
      headers: withHeaders(context, OBJECT_HEADERS, pick(object.headers, 'content-type') as Headers),
    });
    return { status: 202 };
  }),
  route('DELETE', '/:container/*', (context) => {
    objects.remove(context, objects.get(context, objectId(context)));
    return noContent;
  }),
];

export const swift: Service = {
  type: 'object-store',
  name: 'swift',
  prefix: '/object-store',
  endpoint: '/v1/AUTH_%(project_id)s',
  root: '/v1/:account',
  dialect: swiftDialect,
  discovery: [],
  collections: [accounts, containers, objects],
  routes,
};
