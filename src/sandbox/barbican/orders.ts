// Orders, which generate real keys.

import { generateKeyPairSync, randomBytes } from 'node:crypto';
import type { Context } from '../core/context.js';
import { takeFailure } from '../core/failures.js';
import { badRequest } from '../core/fault.js';
import { choice, map } from '../core/fields.js';
import type { Json } from '../core/store.js';
import { pick } from '../core/values.js';
import { barbicanCollection, referenceTo, secretContainers, secrets } from './secrets.js';

const BIT_LENGTHS: Readonly<Record<string, readonly number[]>> = {
  key: [64, 128, 192, 256, 512],
  asymmetric: [1024, 2048, 4096],
};

function keep(context: Context, meta: Json, secret_type: string, payload: Buffer | string): string {
  return secrets.create(context, {
    ...pick(meta, 'name', 'algorithm', 'bit_length', 'mode', 'expiration'),
    secret_type,
    payload: Buffer.from(payload).toString('base64'),
    payload_content_type: 'application/octet-stream',
    payload_content_encoding: 'base64',
  }).id;
}

function generatePair(context: Context, meta: Json): string {
  const passphrase = meta.passphrase as string | undefined;
  const { publicKey, privateKey } = generateKeyPairSync('rsa', {
    modulusLength: Number(meta.bit_length),
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem', ...(passphrase && { cipher: 'aes-256-cbc', passphrase }) },
  });
  const secret_refs = [
    { name: 'public_key', secret_ref: keep(context, meta, 'public', publicKey) },
    { name: 'private_key', secret_ref: keep(context, meta, 'private', privateKey) },
    ...(passphrase
      ? [{ name: 'private_key_passphrase', secret_ref: keep(context, meta, 'passphrase', passphrase) }]
      : []),
  ];
  return secretContainers.create(context, { name: meta.name, type: 'rsa', secret_refs }).id;
}

export const orders = barbicanCollection({
  singular: 'order',
  title: 'Order',
  createdStatus: 202,
  fields: { type: choice('key', 'asymmetric').required(), meta: map().required() },
  filters: { meta: (_context, { meta }, [text = '']) => JSON.stringify(meta).includes(text) },
  creating(context, order) {
    const meta = order.meta as Json;
    const bits = Number(meta.bit_length);
    if (!meta.algorithm || !bits)
      throw badRequest("'algorithm' and 'bit_length' are required fields for this order type");
    const isSupported =
      BIT_LENGTHS[String(order.type)]?.includes(bits) &&
      (order.type === 'key' || /^rsa$/i.test(String(meta.algorithm)));
    const failure =
      takeFailure(context, 'order') ??
      (isSupported ? undefined : `No plugin generates ${meta.algorithm} keys of ${bits} bits.`);
    if (failure) Object.assign(order, { status: 'ERROR', error_status_code: '400', error_reason: failure });
    else if (order.type === 'key') order._secret_id = keep(context, meta, 'symmetric', randomBytes(bits / 8));
    else order._container_id = generatePair(context, meta);
  },
  view: (context, { _secret_id, _container_id }) => ({
    secret_ref: _secret_id && referenceTo(context, 'secret', _secret_id),
    container_ref: _container_id && referenceTo(context, 'container', _container_id),
  }),
});
