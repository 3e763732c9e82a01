import { attr, dataLoss, isUnknown, prop } from '../../plugin/index.js';
import { isSet, mayBeSet } from '../shared/checks.js';
import { effectHandlers } from '../shared/effects.js';
import { idOf } from '../shared/identity.js';
import { payloadOf } from './api.js';
import { barbicanResource, keyProperties, name } from './barbican-resource.js';

const BINARY = 'application/octet-stream';

export const secret = barbicanResource({
  type: 'OS::Barbican::Secret',
  description: 'A key, certificate or password that the cloud keeps.',
  kind: 'secret',
  listed: { read: () => ({}), unknown: ['payload', 'payload_content_type', 'payload_content_encoding'] },
  ...effectHandlers({ delete: dataLoss('What it keeps is erased.') }),
  properties: {
    name,
    payload: prop.string('What to keep.').secret(),
    secret_type: prop
      .string('What the payload is.')
      .default('opaque')
      .oneOf('symmetric', 'public', 'private', 'certificate', 'passphrase', 'opaque'),
    payload_content_type: prop.string("The payload's media type. By default, text.").oneOf('text/plain', BINARY),
    payload_content_encoding: prop.string('How a binary payload is written.').oneOf('base64'),
    ...keyProperties,
    bit_length: keyProperties.bit_length.range({ min: 0 }),
  },
  attributes: {
    ...attr.cached({ status: ['string', 'Its status.'] }),
    decrypted_payload: {
      kind: 'string',
      description: 'What it keeps.',
      secret: true,
      freshness: 'live',
      fetch: (context) => payloadOf(context.cloud, idOf(context)),
    },
  },
  check({ properties: { payload, payload_content_type: type, payload_content_encoding: encoding }, report }) {
    if (isSet(type) && !mayBeSet(payload))
      report.error('payload_content_type', '"payload_content_type" needs "payload".');
    if (isSet(encoding) && type !== BINARY && !isUnknown(type))
      report.error('payload_content_encoding', `"payload_content_encoding" is only for the content type ${BINARY}.`);
    if (type !== BINARY) return;
    if (!mayBeSet(encoding)) report.error('payload_content_type', `${BINARY} needs "payload_content_encoding".`);
    if (typeof payload === 'string' && payload.replace(/[^A-Za-z0-9+/=]/g, '').length % 4 !== 0)
      report.error('payload', 'The payload is not base64.');
  },
  body: ({ payload, payload_content_type = 'text/plain', bit_length, ...rest }) => ({
    ...rest,
    bit_length: bit_length || undefined,
    ...(payload && { payload, payload_content_type }),
  }),
});
