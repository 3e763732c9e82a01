import {
  type Attribute,
  type Context,
  type Document,
  dataLoss,
  defineResource,
  downtime,
  hasSecret,
  type Infer,
  isMap,
  prop,
  pythonText,
  type ReadContext,
  reveal,
  secret,
  unlessGone,
  type ValueMap,
} from '../../plugin/index.js';
import { known } from '../shared/checks.js';
import { effectHandlers, whenWasSet } from '../shared/effects.js';
import { byUniqueKey, idOf, isFoundBy } from '../shared/identity.js';
import { whenAllowed } from '../shared/patience.js';
import { withSecrets } from '../shared/secrets.js';
import {
  checkMetadata,
  containerPath,
  type Headers,
  headersOf,
  KEY_HEADER,
  objectPath,
  SERVICE,
  sendHeaders,
  someObjects,
} from './api.js';
import { inventory } from './inventory.js';

const ACCESS_LISTS = ['X-Container-Read', 'X-Container-Write'] as const;
const METADATA = ['X-Container-Meta', 'X-Account-Meta'] as const;
const OBJECTS_AT_A_TIME = 500;

const properties = {
  name: prop.string('Its name. By default, one is made up.'),
  'X-Container-Read': prop.string('Who may read it, as a Swift access list.').updatable(),
  'X-Container-Write': prop.string('Who may write to it, as a Swift access list.').updatable(),
  'X-Container-Meta': prop.map("The container's metadata.").default({}).updatable(),
  'X-Account-Meta': prop
    .map("Metadata for the project's account. It stays when the container goes.")
    .default({})
    .updatable(),
  PurgeOnDelete: prop
    .boolean('Deletes its objects with it. Otherwise it must be empty to be deleted.')
    .default(false)
    .updatable(),
};

type Properties = Infer<typeof properties>;
type Container = ReadContext<Properties>;

const nameOf = (context: Container): string => context.properties.name || context.defaultName();

function metadataOf({ values }: Container, property: (typeof METADATA)[number]): [key: string, text: string][] {
  const map = reveal(values.get(property) ?? null);
  return isMap(map) ? [...map].map(([key, value]) => [key, pythonText(value)]) : [];
}

function metadataHeaders(context: Container, property: (typeof METADATA)[number]): Headers {
  return Object.fromEntries(metadataOf(context, property).map(([key, text]) => [`${property}-${key}`, text]));
}

const made = byUniqueKey<Properties>({
  describe: ({ name }) => `The container "${name}"`,
  look: async (context) => (await headersOf(context.cloud, containerPath(nameOf(context)))) && nameOf(context),
  async send(context) {
    const lists = ACCESS_LISTS.map((name) => [name, context.properties[name]]).filter(([, list]) => list);
    const headers = { ...Object.fromEntries(lists), ...metadataHeaders(context, 'X-Container-Meta') };
    await sendHeaders(context.cloud, 'PUT', containerPath(nameOf(context)), headers);
    return nameOf(context);
  },
});

async function setAccountMetadata(context: Container): Promise<void> {
  const headers = metadataHeaders(context, 'X-Account-Meta');
  if (Object.keys(headers).length > 0) await sendHeaders(context.cloud, 'POST', '', headers);
}

async function empty(context: Context<Properties>, name: string): Promise<void> {
  const { cloud } = context;
  await context.waitFor(`the container "${name}" to be empty`, async () => {
    const objects = await someObjects(cloud, name, OBJECTS_AT_A_TIME);
    if (objects.length > 0 && !context.properties.PurgeOnDelete)
      throw new Error(`The container "${name}" is not empty, and PurgeOnDelete is false. Delete its objects first.`);
    const paths = objects.map((object) => objectPath(name, object));
    await Promise.all(paths.map((path) => unlessGone(cloud.service(SERVICE).delete(path))));
    return objects.length === 0;
  });
}

/** Swift tidies an access list: it drops spaces and shortens `.referrer:`. */
const tidied = (list = ''): string =>
  list
    .replace(/\s/g, '')
    .replace(/\.ref(err?er)?:/g, '.r:')
    .replace(/:(-?)\*\./g, ':$1.')
    .split(',')
    .filter(Boolean)
    .join();

async function observe(context: Container): Promise<Document | undefined> {
  const headers = await headersOf(context.cloud, containerPath(idOf(context)));
  if (!headers) return undefined;
  const drift: Document = {};
  for (const property of ACCESS_LISTS) {
    const list = headers[property.toLowerCase()];
    if (tidied(list) !== tidied(context.properties[property])) drift[property] = list;
  }
  for (const property of METADATA) {
    const wanted = metadataOf(context, property);
    const source = property === 'X-Account-Meta' && wanted.length > 0 ? await headersOf(context.cloud, '') : headers;
    const actual = (key: string): string | undefined =>
      source?.[`${property}-${key}`.toLowerCase().replaceAll('_', '-')];
    if (wanted.some(([key, text]) => (actual(key) ?? '') !== text.trim()))
      drift[property] = Object.fromEntries(wanted.flatMap(([key]) => (actual(key) ? [[key, actual(key)]] : [])));
  }
  return drift;
}

function address(description: string, part: (root: string, context: Container) => string): Attribute<Properties> {
  const fetch = async (context: Container): Promise<string> =>
    part(await context.cloud.service(SERVICE).url(), context);
  return { kind: 'string', description, freshness: 'stable', fetch };
}

function count(description: string, header: string): Attribute<Properties> {
  return {
    kind: 'integer',
    description,
    freshness: 'live',
    fetch: async (_, document) => Number((await document())[header]),
  };
}

/** Marks a key for temporary URLs as secret, even if the template writes it out. */
function translate(values: ValueMap): ValueMap {
  const marked = new Map(values);
  for (const property of METADATA) {
    const metadata = values.get(property) ?? null;
    if (!isMap(metadata)) continue;
    marked.set(
      property,
      new Map(Array.from(metadata, ([key, value]) => [key, KEY_HEADER.test(key) ? secret(value) : value])),
    );
  }
  return marked;
}

const SHUT_OUT = whenWasSet(downtime('Some of its clients may lose their access.'));

export const container = defineResource({
  type: 'OS::Swift::Container',
  description: 'A container for objects.',
  service: SERVICE,
  inventory,
  ...effectHandlers({ update: { 'X-Container-Read': SHUT_OUT, 'X-Container-Write': SHUT_OUT } }),
  properties,
  attributes: {
    DomainName: address("The host of Swift's address.", (root) => new URL(root).hostname),
    WebsiteURL: address("The container's address.", (root, context) => root + containerPath(idOf(context))),
    RootURL: address("The account's address.", (root) => root),
    ObjectCount: count('How many objects it holds.', 'x-container-object-count'),
    BytesUsed: count('The size of its objects.', 'x-container-bytes-used'),
    HeadContainer: {
      kind: 'map',
      description: 'All its headers.',
      freshness: 'live',
      fetch: (_, document) => document(),
    },
  },
  translate,
  check({ properties: given, report }) {
    if (known(given.name)?.includes('/')) report.error('name', 'The name of a container cannot hold "/".');
    for (const property of METADATA) checkMetadata(report, property, known(given[property]));
  },
  claims: ({ properties: { name } }) => (name ? [`container ${name}`] : []),
  deleteEffect: ({ properties: { PurgeOnDelete } }) =>
    dataLoss(
      PurgeOnDelete ? 'All its objects are erased.' : 'Its metadata is erased. It is deleted only if it is empty.',
    ),
  find: made.find,
  async create(context) {
    await made.create(context);
    await setAccountMetadata(context);
  },
  async update(context, { previous, changed }) {
    // An empty header removes what it names.
    const wanted = metadataHeaders(context, 'X-Container-Meta');
    const dropped = Object.keys(previous['X-Container-Meta']).map((key) => [`X-Container-Meta-${key}`, '']);
    const lists = ACCESS_LISTS.map((name) => [name, context.properties[name] ?? '']);
    const all = [...dropped, ...lists, ...Object.entries(wanted)];
    const headers = Object.fromEntries(all.map(([name = '', text = '']) => [name.toLowerCase(), text]));
    await sendHeaders(context.cloud, 'POST', containerPath(idOf(context)), headers);
    if (changed.has('X-Account-Meta')) await setAccountMetadata(context);
  },
  async delete(context) {
    const { physicalId, cloud } = context;
    if (physicalId === undefined) return;
    await empty(context, physicalId);
    // Another replica may still list an object.
    await whenAllowed(
      context,
      ({ status }) => (status === 409 ? 'perhaps' : 'never'),
      () => unlessGone(cloud.service(SERVICE).delete(containerPath(physicalId))),
    );
  },
  isWhole: isFoundBy((context) => headersOf(context.cloud, containerPath(idOf(context)))),
  async read(context) {
    const hasSecrets = hasSecret(context.values.get('X-Container-Meta') ?? null);
    const isSecret = (name: string): boolean =>
      KEY_HEADER.test(name) || (hasSecrets && name.startsWith('x-container-meta-'));
    return withSecrets(await headersOf(context.cloud, containerPath(idOf(context))), isSecret);
  },
  observe,
});
