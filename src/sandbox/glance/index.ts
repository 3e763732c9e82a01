import { accepted, type Context, noContent, ok, param, type Reply, type Route, route } from '../core/context.js';
import { badRequest, conflict, Fault, forbidden, notFound } from '../core/fault.js';
import { anything, choice, fieldNamed, list, matching, shape } from '../core/fields.js';
import { readBody, readMember } from '../core/form.js';
import type { Service } from '../core/service.js';
import type { Json } from '../core/store.js';
import { omit } from '../core/values.js';
import { glanceDialect } from './dialect.js';
import { type Image, images, measure, placeholderData, seedImage } from './images.js';
import { memberRoutes } from './member-routes.js';
import { members } from './members.js';

const IMPORT_METHODS = ['glance-direct', 'web-download'];
const MINOR_VERSIONS = [15, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0];

const operationsField = list(
  shape({
    op: choice('add', 'replace', 'remove').required(),
    path: matching((path) => /^\/[^/_][^/]*$/.test(path), 'a pointer to one member').required(),
    value: anything(),
  }),
);

function patch(context: Context): Reply {
  if (!context.headers['content-type']?.includes('json-patch'))
    throw new Fault(415, `Unrecognized Content-Type: ${context.headers['content-type']}`);
  let image = images.own(context, param(context), 'modify');
  const operations = readMember<Json[]>(
    { ...context, body: { patch: context.body } },
    glanceDialect,
    'patch',
    operationsField,
  );
  for (const { op, path, value } of operations) {
    const name = String(path).slice(1).replaceAll('~1', '/').replaceAll('~0', '~');
    if (op !== 'add' && !Object.hasOwn(image, name)) throw conflict(`Property ${name} does not exist.`);
    if (op !== 'remove') image = images.update(context, image, { [name]: value });
    else if (fieldNamed(images.spec.fields, name)) throw forbidden(`Property ${name} may not be removed.`);
    else image = images.save(context, omit(image, name) as Image);
  }
  return ok(images.view(context, image));
}

function awaitingData(context: Context, status: string): Image {
  const image = images.own(context, param(context), 'upload');
  if (image.status !== status) throw conflict(`Image status transition from ${image.status} to saving is not allowed`);
  if (!image.disk_format || !image.container_format)
    throw badRequest('Properties disk_format, container_format must be set prior to saving data.');
  return image;
}

/** The sandbox reaches no network, so a download is taken as done. */
function importData(context: Context): Reply {
  const fields = {
    name: choice(...IMPORT_METHODS).required(),
    uri: matching((uri) => /^https?:\/\/./.test(uri), 'an HTTP address'),
  };
  const { name, uri } = readBody(context, glanceDialect, 'method', fields);
  if (name === 'web-download' && !uri) throw glanceDialect.missingField('method', 'uri');
  const image = awaitingData(context, uri ? 'queued' : 'uploading');
  images.transition(
    context,
    image,
    'image',
    { status: 'importing' },
    { status: 'active', ...(uri ? placeholderData() : {}) },
  );
  return accepted();
}

function changeRoute(method: Route['method'], path: string, change: (context: Context) => unknown): Route {
  return route(method, `/images/:id/${path}`, (context) => {
    change(context);
    return noContent;
  });
}

function setActive(context: Context, status: string): void {
  const image = images.own(context);
  if (!['active', 'deactivated'].includes(image.status))
    throw forbidden(`Not allowed to change an image in status '${image.status}'`);
  images.save(context, image, { status });
}

function removeTag(context: Context): void {
  const image = images.own(context);
  const tags = image.tags.filter((tag) => tag !== param(context, 'tag'));
  if (tags.length === image.tags.length) throw notFound(`Tag ${param(context, 'tag')} not found`);
  images.save(context, image, { tags });
}

function schemaOf(name: string): Json {
  const names =
    name === 'image' ? Object.keys(omit(images.spec.fields, 'project_id')) : ['image_id', 'member_id', 'status'];
  const properties = Object.fromEntries(names.map((field) => [field, field === 'tags' ? { type: 'array' } : {}]));
  return { name, properties, additionalProperties: { type: 'string' } };
}

function versions({ url }: Context): Json {
  const links = [{ rel: 'self', href: `${url.origin}/image/v2/` }];
  return {
    versions: MINOR_VERSIONS.map((minor, index) => ({
      id: `v2.${minor}`,
      status: index ? 'SUPPORTED' : 'CURRENT',
      links,
    })),
  };
}

export const glance: Service = {
  type: 'image',
  name: 'glance',
  prefix: '/image',
  endpoint: '',
  root: '/v2',
  dialect: glanceDialect,
  discovery: [
    route('GET', '', (context) => ({ status: 300, body: versions(context) })),
    route('GET', '/versions', (context) => ok(versions(context))),
  ],
  collections: [images, members],
  routes: [
    route('POST', '/images', (context) => ({
      status: 201,
      headers: { 'openstack-image-import-methods': IMPORT_METHODS.join() },
      body: images.view(context, images.create(context, context.body)),
    })),
    route('PATCH', '/images/:id', patch),
    route('POST', '/images/:id/import', importData),
    changeRoute('PUT', 'file', (context) =>
      images.save(context, awaitingData(context, 'queued'), { status: 'active', ...measure(context.bytes) }),
    ),
    changeRoute('PUT', 'stage', (context) =>
      images.save(context, awaitingData(context, 'queued'), { status: 'uploading', ...measure(context.bytes) }),
    ),
    changeRoute('POST', 'actions/deactivate', (context) => setActive(context, 'deactivated')),
    changeRoute('POST', 'actions/reactivate', (context) => setActive(context, 'active')),
    changeRoute('PUT', 'tags/:tag', (context) =>
      images.update(context, images.own(context), { tags: [...images.get(context).tags, param(context, 'tag')] }),
    ),
    changeRoute('DELETE', 'tags/:tag', removeTag),
    route('GET', '/info/import', () =>
      ok({ 'import-methods': { description: 'Import methods available.', type: 'array', value: IMPORT_METHODS } }),
    ),
    ...['image', 'member'].map((name) => route('GET', `/schemas/${name}`, () => ok(schemaOf(name)))),
    ...memberRoutes,
  ],
  seed(context) {
    for (const name of ['cirros', 'debian']) seedImage(context, { name });
  },
};
