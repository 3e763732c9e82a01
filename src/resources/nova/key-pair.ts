import { generateKeyPair } from 'node:crypto';
import { promisify } from 'node:util';
import {
  attr,
  type Context,
  type Document,
  dataLoss,
  defineResource,
  type Infer,
  prop,
  type ReadContext,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { byUniqueKey, isFoundBy } from '../shared/identity.js';
import { describeOwner, hasSameKey, KEY_PAIR, lookAsOwner, ownerOf, publicKeyOf, readKeyPair } from './key-owner.js';

const properties = {
  name: prop.string('Its name, which is also its id.').required().length({ min: 1, max: 255 }),
  save_private_key: prop.boolean('Whether to keep the private key that is generated.').default(false),
  public_key: prop.string('The key to import. Without one, a pair is generated.'),
  type: prop.string('The kind of key.').oneOf('ssh', 'x509'),
  user: prop.idOf('keystone.user', 'Its owner. Only an administrator may name another.'),
};

type Properties = Infer<typeof properties>;

/** RSA, since every image accepts it and Windows passwords are encrypted with it. */
async function generate(type: string | undefined, owner: string): Promise<{ publicKey: string; privateKey: string }> {
  const { default: sshpk } = await import('sshpk');
  const pair = await promisify(generateKeyPair)('rsa', { modulusLength: 3072 });
  const privateKey = pair.privateKey.export({ type: 'pkcs1', format: 'pem' }).toString();
  const key = sshpk.parsePrivateKey(privateKey, 'pem', 'Generated-by-Convect');
  const publicKey =
    type === 'x509'
      ? sshpk.createSelfSignedCertificate(sshpk.identityForUser(owner), key).toString('pem')
      : key.toPublic().toString('ssh');
  return { publicKey, privateKey };
}

async function keyToImport(context: Context<Properties>): Promise<string> {
  const { save_private_key, type } = context.properties;
  const existing = publicKeyOf(context);
  if (existing) return existing;
  const { publicKey, privateKey } = await generate(type, String(ownerOf(context)));
  await context.record({ data: { public_key: publicKey, private_key: save_private_key ? privateKey : undefined } });
  return publicKey;
}

/** A key pair that the caller cannot see counts as present, and is described from the record. */
async function read(context: ReadContext<Properties>): Promise<Document | undefined> {
  const name = context.physicalId ?? context.properties.name;
  // Of an external key pair nothing is recorded, and it is the caller's own.
  if (!context.properties.name) return readKeyPair(context.cloud, name);
  const found = await lookAsOwner(context.cloud, name, context);
  return found === 'hidden' ? { name, public_key: publicKeyOf(context), user_id: ownerOf(context) } : found;
}

async function callerAsOwner({ cloud }: ReadContext<Properties>): Promise<Record<string, string>> {
  const { userId, userName } = await cloud.identity();
  return { owner: userId, ownerName: userName };
}

const made = byUniqueKey<Properties>({
  describe: ({ name }) => `A key pair called "${name}"`,
  async look(context) {
    const found = await readKeyPair(context.cloud, context.properties.name, ownerOf(context));
    return found && (!context.data.wasAbsent || hasSameKey(context, found)) ? context.properties.name : undefined;
  },
  async send(context) {
    const { name, type, user } = context.properties;
    const keypair = { name, type, user_id: user || undefined, public_key: await keyToImport(context) };
    await context.cloud.service('compute').post('/os-keypairs', { keypair });
    return name;
  },
});

async function remove(context: Context<Properties>): Promise<void> {
  const { cloud, physicalId: name } = context;
  if (name === undefined) return;
  const found = await lookAsOwner(cloud, name, context);
  if (!found) return;
  if (found === 'hidden') {
    throw new Error(
      `The key pair "${name}" can be seen only by ${describeOwner(context)}, so it was not deleted. Run this as that user, or give the resource "deletion_policy: Retain" to leave the key pair as it is.`,
    );
  }
  // Without an owner on record, a delete that is run again could not tell that the key pair is gone.
  if (!ownerOf(context)) await context.record({ data: await callerAsOwner(context) });
  const query = { user_id: ownerOf(context) };
  await unlessGone(cloud.service('compute').delete(`/os-keypairs/${segment(name)}`, { query }));
}

export const keyPair = defineResource({
  type: KEY_PAIR,
  description: 'A public key for logging in to servers.',
  service: 'compute',
  inventory: {
    kind: 'key_pair',
    service: 'compute',
    async list(cloud) {
      const all = await cloud.service('compute').list<{ keypair: { name: string } }>('/os-keypairs', 'keypairs');
      return all.map(({ keypair }) => ({ ...keypair, id: keypair.name }));
    },
  },
  properties,
  attributes: {
    ...attr.stable({ public_key: ['string', 'The public key.'] }),
    private_key: {
      kind: 'string',
      description: 'The private key, if it was generated and save_private_key is true.',
      secret: true,
      compute: ({ data }) => data.private_key ?? '',
    },
  },
  claims: ({ properties: { name, user } }) => [`key pair ${user ?? ''}/${name}`],
  read,
  handover: {
    asksHeat: ['private_key'],
    async adopt(context) {
      const { cloud, inherited, properties, keep, notice } = context;
      const found = await readKeyPair(cloud, properties.name, ownerOf(context));
      if (!found) throw new Error(`its key pair "${properties.name}" does not exist, or belongs to another user.`);
      const private_key = inherited.data.private_key || inherited.attributes.private_key || undefined;
      const owner = properties.user ? {} : await callerAsOwner(context);
      keep({ ...owner, private_key, public_key: String(found.public_key) });
      if (properties.save_private_key && !properties.public_key && !private_key)
        notice('its private key was not recovered.');
    },
    abandon: ({ data }) => ({ private_key: data.private_key as string | undefined }),
  },
  deleteEffect: ({ data }) =>
    dataLoss(data.private_key ? 'Its private key is lost.' : 'Its key is removed from the cloud.'),
  find: made.find,
  async create(context) {
    const isCallers = context.physicalId === undefined && !context.properties.user;
    if (isCallers) await context.record({ data: await callerAsOwner(context) });
    await made.create(context);
  },
  delete: remove,
  isWhole: isFoundBy(read),
});
