import { createHash } from 'node:crypto';
import {
  type Context,
  type Document,
  dataLoss,
  hasSecret,
  type Infer,
  prop,
  type ReadContext,
  unlessGone,
} from '../../plugin/index.js';
import { known } from '../shared/checks.js';
import { isFoundBy } from '../shared/identity.js';
import { metadataText } from '../shared/metadata.js';
import { namedResource } from '../shared/named-resource.js';
import { withSecrets } from '../shared/secrets.js';
import { checkMetadata, type Headers, headersOf, objectPath, SERVICE, sendHeaders } from './api.js';

const METADATA = 'x-object-meta-';
const DESCRIBING = ['content_type', 'content_disposition', 'content_encoding'] as const;

const properties = {
  container: prop.string('The name of its container.').required(),
  name: prop.string('Its name, which may hold slashes.').required().length({ min: 1, max: 1024 }),
  content: prop.string('Its text. Only an object that was adopted can do without.').updatable(),
  content_type: prop.string('Its media type.').default('application/octet-stream').updatable(),
  content_disposition: prop.string('Whether a browser shows or saves it.').updatable(),
  content_encoding: prop.string('How it is compressed.').updatable(),
  metadata: prop.map('Keys and values.').default({}).updatable(),
};

type Properties = Infer<typeof properties>;

const headerOf = (name: string): string => name.toLowerCase().replaceAll('_', '-');
const pathOf = ({ properties: { container, name } }: ReadContext<Properties>): string => objectPath(container, name);
const read = (context: ReadContext<Properties>): Promise<Headers | undefined> =>
  headersOf(context.cloud, pathOf(context));
const metadataOf = ({ values }: ReadContext<Properties>): [string, string][] =>
  Object.entries(metadataText(values.get('metadata'))).map(([key, text]) => [METADATA + headerOf(key), text.trim()]);

/** Both calls replace all of an object's headers. */
function store(context: Context<Properties>, content?: string): Promise<void> {
  const described = DESCRIBING.map((name) => [headerOf(name), context.properties[name]]).filter(([, text]) => text);
  const headers: Headers = Object.fromEntries([...described, ...metadataOf(context)]);
  return sendHeaders(context.cloud, content === undefined ? 'POST' : 'PUT', pathOf(context), headers, content);
}

function drift(context: ReadContext<Properties>, headers: Document): Document {
  const given = context.properties;
  // Swift may add a character set to a media type.
  const changed = DESCRIBING.filter((name) => !`${headers[headerOf(name)] ?? ''};`.startsWith(`${given[name] ?? ''};`));
  const held = Object.entries(headers).filter(([header]) => header.startsWith(METADATA));
  const wanted = metadataOf(context).filter(([, text]) => text);
  const hash = given.content === undefined ? '' : createHash('md5').update(given.content).digest('hex');
  return {
    ...Object.fromEntries(changed.map((name) => [name, headers[headerOf(name)]])),
    ...(!String(headers.etag).includes(hash) && { content: undefined }),
    ...((held.length !== wanted.length || wanted.some(([header, text]) => headers[header] !== text)) && {
      metadata: Object.fromEntries(held.map(([header, text]) => [header.slice(METADATA.length), text])),
    }),
  };
}

const base = namedResource({
  type: 'OS::Swift::Object',
  description: 'An object whose text the template gives.',
  service: SERVICE,
  noun: 'object',
  effects: {
    delete: dataLoss('Its content is erased.'),
    update: {
      content: (next, previous) =>
        previous === undefined && next !== undefined
          ? dataLoss('Content that the template never had is overwritten.')
          : undefined,
    },
  },
  properties,
  check({ properties: given, report }) {
    checkMetadata(report, 'metadata', known(given.metadata));
    for (const name of DESCRIBING)
      if (/[\r\n\0]/.test(known(given[name]) ?? '')) report.error(name, 'A header must be one line.');
  },
  idOf: ({ container, name }) => `${container}/${name}`,
  read,
  isWhole: isFoundBy(read),
  async make(context) {
    if (context.properties.content === undefined) throw new Error('A new object needs "content".');
    await store(context, context.properties.content);
  },
  update: (context, { changed }) => store(context, changed.has('content') ? context.properties.content : undefined),
  remove: (context) => unlessGone(context.cloud.service(SERVICE).delete(pathOf(context))),
  drift,
});

export const object: typeof base = {
  ...base,
  async read(context) {
    const holdsSecret = (property: string): boolean => hasSecret(context.values.get(property) ?? null);
    // The hash of a short secret would give it away.
    const isSecret = (header: string): boolean =>
      header === 'etag' ? holdsSecret('content') : header.startsWith(METADATA) && holdsSecret('metadata');
    return withSecrets(await base.read?.(context), isSecret);
  },
};
