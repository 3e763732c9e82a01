import {
  type Attribute,
  attr,
  type Cloud,
  type Context,
  type Document,
  dataLoss,
  defineResource,
  prop,
} from '../../plugin/index.js';
import { isSet, known, mayBeSet } from '../shared/checks.js';
import { idOf, isFoundBy, onlyId } from '../shared/identity.js';
import { type Kind, payloadOf, remove, SERVICE, search, secretsIn, show, store } from './api.js';
import { keyProperties, name, untilActive } from './barbican-resource.js';

const FOR_KEYS = ['name', 'payload_content_type', ...Object.keys(keyProperties)];
const PROPERTIES_BY_TYPE: Readonly<Record<string, readonly string[]>> = {
  key: FOR_KEYS,
  asymmetric: [...FOR_KEYS, 'pass_phrase'],
  certificate: ['name', 'request_type', 'subject_dn', 'source_container_ref', 'ca_id', 'profile', 'request_data'],
};

function generated(part: string, description: string, secret = false): Attribute<unknown> {
  return {
    kind: 'string',
    description,
    secret,
    freshness: 'stable',
    async fetch({ cloud }, document) {
      const { container_ref } = await document();
      const container = container_ref ? await show(cloud, 'container', String(container_ref)) : undefined;
      const found = secretsIn(container).find((each) => each.name === part);
      return found && payloadOf(cloud, found.secret_ref);
    },
  };
}

type Generated = [kind: Kind, reference: string][];

async function generatedIn(cloud: Cloud, { secret_ref, container_ref }: Document = {}): Promise<Generated> {
  if (!container_ref) return secret_ref ? [['secret', String(secret_ref)]] : [];
  const held = secretsIn(await show(cloud, 'container', String(container_ref)));
  return [['container', String(container_ref)], ...held.map((each): Generated[number] => ['secret', each.secret_ref])];
}

async function generatedBy(context: Context<unknown>, reference: string): Promise<Generated> {
  const settled = await context.waitFor('the order to be settled', async () => {
    const found = (await show(context.cloud, 'order', reference)) ?? {};
    return found.status !== 'PENDING' && found;
  });
  return generatedIn(context.cloud, settled);
}

export const order = defineResource({
  type: 'OS::Barbican::Order',
  description: 'Has the cloud generate a key, a key pair or a certificate. Deleting the order deletes them.',
  service: SERVICE,
  properties: {
    name,
    payload_content_type: prop.string("The media type of the secret's payload."),
    ...keyProperties,
    type: prop.string('What to generate.').required().oneOf('key', 'asymmetric', 'certificate'),
    request_type: prop.string('The kind of certificate request.').oneOf('stored-key', 'simple-cmc', 'custom'),
    subject_dn: prop.string("The certificate's subject."),
    source_container_ref: prop.idOf('barbican.container', 'The key pair to certify.'),
    ca_id: prop.string('The authority to ask.'),
    profile: prop.string("The authority's profile."),
    request_data: prop.string('The certificate request.'),
    pass_phrase: prop.string('Encrypts the private key.').secret(),
  },
  attributes: {
    ...attr.cached({ status: ['string', 'Its status.'] }),
    ...attr.stable({
      order_ref: ['string', 'Its URL.'],
      secret_ref: ['string', 'The URL of a generated key.'],
      container_ref: ['string', 'The URL of a generated key pair or certificate.'],
    }),
    public_key: generated('public_key', 'The public key.'),
    private_key: generated('private_key', 'The private key.', true),
    certificate: generated('certificate', 'The certificate.'),
    intermediates: generated('intermediates', 'The intermediate certificates.'),
  },
  check({ properties, report }) {
    const { type, ...rest } = properties;
    const allowed = PROPERTIES_BY_TYPE[known(type) ?? ''];
    if (!allowed) return;
    for (const [property, value] of Object.entries(rest)) {
      if (isSet(value) && !allowed.includes(property))
        report.error(
          property,
          `An order of the type ${String(type)} takes no "${property}".`,
          `It takes: ${allowed.join(', ')}.`,
        );
    }
    if (type !== 'certificate' && !(mayBeSet(rest.algorithm) && mayBeSet(rest.bit_length)))
      report.error('type', `An order of the type ${String(type)} needs "algorithm" and "bit_length".`);
    if (isSet(rest.profile) && !mayBeSet(rest.ca_id)) report.error('profile', '"profile" needs "ca_id".');
  },

  async find({ cloud, marker }) {
    const orders = await search(cloud, 'order', { meta: marker });
    return onlyId(
      orders.filter(({ meta }) => (meta as Document).convect_marker === marker).map((each) => ({ id: each.order_ref })),
    );
  },
  async create(context) {
    const { type, source_container_ref, pass_phrase, ...rest } = context.properties;
    if (context.physicalId === undefined) {
      // Barbican's client sends "pass_phrase", and its server reads "passphrase".
      const meta = {
        ...rest,
        container_ref: source_container_ref,
        passphrase: pass_phrase,
        convect_marker: context.marker,
      };
      await context.record({ physicalId: await store(context.cloud, 'order', { type, meta }) });
    }
    await untilActive(context, 'order');
  },
  async read(context) {
    const found = await show(context.cloud, 'order', idOf(context));
    return found && { ...found, meta: { ...(found.meta as Document), passphrase: undefined } };
  },
  isWhole: isFoundBy((context) => show(context.cloud, 'order', idOf(context))),
  async deleteEffect({ cloud, data, physicalId }) {
    const found = physicalId === undefined ? undefined : await show(cloud, 'order', physicalId);
    const made = (data.generated as Generated | undefined) ?? (await generatedIn(cloud, found));
    return dataLoss(
      'The keys that it generated are erased.',
      made.map(([noun, reference]) => ({ noun, physicalId: reference })),
    );
  },
  async delete(context) {
    const { cloud, physicalId } = context;
    if (physicalId === undefined) return;
    if (!context.data.generated) await context.record({ data: { generated: await generatedBy(context, physicalId) } });
    // The order goes first: many clouds let only administrators delete one, and a refusal must not cost the keys.
    await remove(cloud, 'order', physicalId);
    for (const [kind, reference] of context.data.generated as Generated) await remove(cloud, kind, reference);
  },
});
