import {
  type Document,
  defineResource,
  type Infer,
  prop,
  type ReadContext,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { fieldsOf } from '../shared/fields.js';
import { byUniqueKey } from '../shared/identity.js';
import { driftedFields } from '../shared/observed.js';
import { whenAllowed } from '../shared/patience.js';
import { settingOf } from './api.js';

const settings = {
  provider: prop.string('What encrypts, such as "luks".').required().updatable(),
  control_location: prop
    .string('Whether Nova or the storage encrypts.')
    .default('front-end')
    .oneOf('front-end', 'back-end')
    .updatable(),
  cipher: prop.string('The cipher.').oneOf('aes-xts-plain64', 'aes-cbc-essiv').updatable(),
  key_size: prop.integer("The key's length, in bits.").updatable(),
};
const properties = {
  ...settings,
  volume_type: prop.idOf('cinder.vtype', 'The type whose volumes to encrypt.').required(),
};

type Properties = Infer<typeof properties>;

const SERVICE = 'block-storage';
const pathOf = ({ properties: given }: ReadContext<Properties>): string =>
  `/types/${segment(given.volume_type)}/encryption`;

/** A type that has none gives an empty document. */
async function read(context: ReadContext<Properties>): Promise<Document | undefined> {
  const encryption = await unlessGone(context.cloud.service(SERVICE).get(pathOf(context)));
  return encryption?.provider ? encryption : undefined;
}

export const encryptedVolumeType = defineResource({
  type: 'OS::Cinder::EncryptedVolumeType',
  description: 'Makes a volume type encrypt its volumes. It takes an administrator.',
  service: SERVICE,
  properties,
  claims: ({ properties: { volume_type } }) => [`encryption of ${volume_type}`],
  read,
  usable: async (context) => (await read(context)) !== undefined,
  ...byUniqueKey<Properties>({
    describe: ({ volume_type }) => `The encryption of the volume type ${volume_type}`,
    look: async (context) => (await read(context)) && context.properties.volume_type,
    async send(context) {
      await context.cloud
        .service(SERVICE)
        .post(pathOf(context), { encryption: fieldsOf(settings, context.properties) });
      return context.properties.volume_type;
    },
  }),
  async update(context) {
    const encryption = { cipher: null, key_size: null, ...fieldsOf(settings, context.properties) };
    await context.cloud.service(SERVICE).put(`${pathOf(context)}/provider`, { encryption });
  },
  async delete(context) {
    if (context.physicalId === undefined) return;
    await whenAllowed(
      context,
      // The stack's own volumes of this type may be on their way out.
      ({ message }) => (/in use/i.test(message) ? 'perhaps' : 'never'),
      () => unlessGone(context.cloud.service(SERVICE).delete(`${pathOf(context)}/provider`)),
    );
  },
  order: ({ properties: { volume_type } }) => ({ provides: [settingOf(volume_type)] }),
  async observe(context) {
    const encryption = await read(context);
    return encryption && driftedFields(settings, context.properties, encryption, () => true);
  },
});
