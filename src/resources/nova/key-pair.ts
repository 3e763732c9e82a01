import { generateKeyPair } from 'node:crypto';
import { promisify } from 'node:util';
import sshpk from 'sshpk';
import {
  attr,
  type Context,
  type Document,
  defineResource,
  type Infer,
  prop,
  type ReadContext,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { byUniqueKey } from '../shared/identity.js';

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
  const pair = await promisify(generateKeyPair)('rsa', { modulusLength: 3072 });
  const privateKey = pair.privateKey.export({ type: 'pkcs1', format: 'pem' }).toString();
  const key = sshpk.parsePrivateKey(privateKey, 'pem', 'Generated-by-Convect');
  const publicKey =
    type === 'x509'
      ? sshpk.createSelfSignedCertificate(sshpk.identityForUser(owner), key).toString('pem')
      : key.toPublic().toString('ssh');
  return { publicKey, privateKey };
}

async function publicKeyOf(context: Context<Properties>): Promise<string> {
  const { public_key, save_private_key, type, user } = context.properties;
  const existing = public_key || context.data.public_key;
  if (existing) return String(existing);
  const { publicKey, privateKey } = await generate(type, user || (await context.cloud.identity()).userId);
  await context.record({ data: { public_key: publicKey, private_key: save_private_key ? privateKey : undefined } });
  return publicKey;
}

async function read({ cloud, properties: { name, user } }: ReadContext<Properties>): Promise<Document | undefined> {
  const query = { user_id: user || undefined };
  const reply = cloud.service('compute').get<{ keypair: Document }>(`/os-keypairs/${segment(name)}`, { query });
  return (await unlessGone(reply))?.keypair;
}

export const keyPair = defineResource({
  type: 'OS::Nova::KeyPair',
  description: 'A public key for logging in to servers.',
  service: 'compute',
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
    adopt({ inherited: { data, attributes }, properties, keep, notice }) {
      const private_key = data.private_key || attributes.private_key || undefined;
      keep({ private_key });
      if (properties.save_private_key && !properties.public_key && !private_key)
        notice('its private key was not recovered.');
    },
    abandon: ({ data }) => ({ private_key: data.private_key as string | undefined }),
  },
  ...byUniqueKey<Properties>({
    describe: ({ name }) => `A key pair called "${name}"`,
    async look(context) {
      const found = await read(context);
      const ours = context.data.wasAbsent && (context.properties.public_key || context.data.public_key);
      const isAnother = typeof ours === 'string' && String(found?.public_key).trim() !== ours.trim();
      return found && !isAnother ? context.properties.name : undefined;
    },
    async send(context) {
      const { name, type, user } = context.properties;
      const keypair = { name, type, user_id: user || undefined, public_key: await publicKeyOf(context) };
      await context.cloud.service('compute').post('/os-keypairs', { keypair });
      return name;
    },
  }),
  async delete({ cloud, physicalId, properties: { user } }) {
    if (physicalId === undefined) return;
    const query = { user_id: user || undefined };
    await unlessGone(cloud.service('compute').delete(`/os-keypairs/${segment(physicalId)}`, { query }));
  },
});
