// A user's own credentials. Their secrets are made here and recorded first, since Keystone shows one only once.
import { createHash, randomBytes } from 'node:crypto';
import {
  type Context,
  type Document,
  dataLoss,
  defineResource,
  type Handover,
  type Infer,
  prop,
  type ReadContext,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { byUniqueKey, idOf, isFoundBy } from '../shared/identity.js';
import { withSecrets } from '../shared/secrets.js';
import { SERVICE } from './api.js';

const REVOKED = (): ReturnType<typeof dataLoss> =>
  dataLoss('Its secret is lost, and all that logs in with it is shut out.');

const secretAttribute = { kind: 'string', description: 'Its secret.', secret: true } as const;

/** Records the owner and a new secret, unless an earlier attempt has. */
async function prepare(context: Context<unknown>): Promise<void> {
  if (context.physicalId !== undefined || context.data.secret) return;
  await context.record({
    data: { user: (await context.cloud.identity()).userId, secret: randomBytes(32).toString('hex') },
  });
}

const handover: Handover<unknown> = {
  adopt: async ({ cloud, inherited: { data }, keep }) =>
    keep({ user: data.user ?? (await cloud.identity()).userId, secret: data.secret }),
  abandon: ({ data }) => ({ user: data.user as string | undefined, secret: data.secret as string | undefined }),
};

const accessRule = prop.object('Calls to allow.', {
  service: prop.string('The type of the service, such as compute.').required(),
  method: prop.string('The method.').required().oneOf('GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'),
  path: prop.string('The path, in which * stands for one part and ** for several.').required(),
});

const properties = {
  name: prop.string('Its name, which is unique among those of its user.'),
  description: prop.string('What it is for.'),
  secret: prop.string('Its secret. By default, one is made up.').secret(),
  roles: prop.list("The roles that it has. By default, all its user's.", prop.string("A role's name.")),
  expires_at: prop.string('When it stops working, in ISO 8601.'),
  unrestricted: prop.boolean('Whether it may make and delete credentials and trusts.').default(false),
  access_rules: prop.list('The only calls that it may make.', accessRule),
};

type Credential = ReadContext<Infer<typeof properties>>;

async function collectionOf({ cloud, data }: Credential): Promise<string> {
  return `/users/${segment(String(data.user ?? (await cloud.identity()).userId))}/application_credentials`;
}

const nameOf = (context: Credential): string => context.properties.name || context.defaultName();
const pathOf = async (context: Credential): Promise<string> =>
  `${await collectionOf(context)}/${segment(idOf(context))}`;

const made = byUniqueKey<Infer<typeof properties>>({
  describe: ({ name }) => `The application credential "${name}"`,
  async look(context) {
    const all = await context.cloud.service(SERVICE).list(await collectionOf(context), 'application_credentials');
    return all.find(({ name }) => name === nameOf(context))?.id as string | undefined;
  },
  async send(context) {
    const { roles, secret, ...rest } = context.properties;
    const fields = {
      ...rest,
      name: nameOf(context),
      secret: secret || context.data.secret,
      roles: roles?.map((name) => ({ name })),
    };
    type Reply = { application_credential: Document };
    const reply = await context.cloud
      .service(SERVICE)
      .post<Reply>(await collectionOf(context), { application_credential: fields });
    return String(reply.application_credential.id);
  },
});

async function readCredential(context: Credential): Promise<Document | undefined> {
  const reply = await unlessGone(context.cloud.service(SERVICE).get(await pathOf(context)));
  return reply?.application_credential as Document | undefined;
}

export const applicationCredential = defineResource({
  type: 'OS::Keystone::ApplicationCredential',
  description: 'Lets a program log in to this project, with roles of the user who makes it. Its reference is its id.',
  service: SERVICE,
  properties,
  attributes: {
    secret: { ...secretAttribute, compute: ({ properties: given, data }) => given.secret || data.secret || '' },
  },
  claims: ({ properties: { name } }) => (name ? [`application credential ${name}`] : []),
  deleteEffect: REVOKED,
  handover,
  find: made.find,
  async create(context) {
    await prepare(context);
    await made.create(context);
  },
  read: readCredential,
  isWhole: isFoundBy(readCredential),
  async delete(context) {
    if (context.physicalId !== undefined)
      await unlessGone(context.cloud.service(SERVICE).delete(await pathOf(context)));
  },
});

const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');
/** Keystone lets its caller choose the access key, so that is the marker. */
const accessOf = ({ physicalId, marker }: ReadContext<unknown>): string => physicalId ?? sha256(marker).slice(0, 32);
const keyPath = (context: ReadContext<unknown>): string => `/credentials/${sha256(accessOf(context))}`;

/** Keystone answers 403 for a key that does not exist, so only its owner's list proves that one is gone. */
async function readKey(context: ReadContext<unknown>): Promise<Document | undefined> {
  const [keystone, { userId }] = [context.cloud.service(SERVICE), await context.cloud.identity()];
  if ((context.data.user ?? userId) !== userId)
    return (await unlessGone(keystone.get(keyPath(context))))?.credential as Document | undefined;
  const own = await keystone.list('/credentials', 'credentials', { query: { user_id: userId, type: 'ec2' } });
  return own.find(({ id }) => id === sha256(accessOf(context)));
}

const key = byUniqueKey<unknown>({
  describe: () => 'The same access key',
  look: async (context) => (await readKey(context)) && accessOf(context),
  async send(context) {
    const blob = JSON.stringify({ access: accessOf(context), secret: context.data.secret });
    const credential = { type: 'ec2', user_id: context.data.user, project_id: context.stack.projectId, blob };
    await context.cloud.service(SERVICE).post('/credentials', { credential });
    return accessOf(context);
  },
});

export const ec2Credential = defineResource({
  type: 'OS::Keystone::EC2Credential',
  description:
    "Keys for this project in services that speak Amazon's protocols, such as S3. Its reference is the access key.",
  service: SERVICE,
  properties: {},
  attributes: {
    secret: {
      ...secretAttribute,
      freshness: 'stable',
      fetch: async (context) => JSON.parse(String((await readKey(context))?.blob ?? '{}')).secret,
    },
  },
  deleteEffect: REVOKED,
  handover,
  find: key.find,
  async create(context) {
    await prepare(context);
    await key.create(context);
  },
  read: async (context) => withSecrets(await readKey(context), (member) => member === 'blob'),
  isWhole: isFoundBy(readKey),
  async delete(context) {
    if (context.physicalId !== undefined && (await readKey(context)))
      await unlessGone(context.cloud.service(SERVICE).delete(keyPath(context)));
  },
});
