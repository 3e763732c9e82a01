import { createPublicKey } from 'node:crypto';
import { expect, test } from 'vitest';
import { unlessGone } from '../../src/openstack/index.js';
import { inspector } from './services.js';
import { attr, hot, newStack, os, ref, unique } from './support.js';

test('secrets, containers and orders are made, replaced and deleted', { timeout: 120_000 }, async () => {
  // Barbican's usual policy lets only administrators delete an order.
  const stack = await newStack({ admin: true });
  const name = unique();
  const template = (payload) =>
    hot(
      {
        text: os('Barbican::Secret', { name, payload }),
        binary: os('Barbican::Secret', {
          payload: btoa('bytes'),
          payload_content_type: 'application/octet-stream',
          payload_content_encoding: 'base64',
        }),
        generic: os('Barbican::GenericContainer', { name, secrets: [{ name: 'one', ref: ref('text') }] }),
        certificate: os('Barbican::CertificateContainer', {
          certificate_ref: ref('text'),
          private_key_ref: ref('binary'),
        }),
        rsa: os('Barbican::RSAContainer', { public_key_ref: ref('text'), private_key_ref: ref('binary') }),
        key: os('Barbican::Order', { type: 'key', name, algorithm: 'aes', bit_length: 256, mode: 'cbc' }),
        pair: os('Barbican::Order', {
          type: 'asymmetric',
          algorithm: 'rsa',
          bit_length: 2048,
          pass_phrase: 'open sesame',
        }),
      },
      {
        text: attr('text', 'decrypted_payload'),
        binary: attr('binary', 'decrypted_payload'),
        held: attr('generic', 'secret_refs'),
        key: attr('key', 'secret_ref'),
        pair: attr('pair', 'container_ref'),
        publicKey: attr('pair', 'public_key'),
        privateKey: attr('pair', 'private_key'),
      },
    );
  const { shown, api, expectAllDeleted } = inspector(stack, 'key-manager', {
    text: '/secrets',
    binary: '/secrets',
    generic: '/containers',
    certificate: '/containers',
    rsa: '/containers',
    key: '/orders',
    pair: '/orders',
  });
  await stack.up(template('first'));
  expect(await shown('text')).toMatchObject({ name, secret_type: 'opaque' });
  const { outputs, replaced } = await stack.up(template('sécond'));
  expect(replaced).toEqual(['certificate', 'generic', 'rsa', 'text']);
  expect(outputs).toMatchObject({ text: 'sécond', binary: 'bytes', held: { one: stack.id('text') } });
  expect(await shown('rsa')).toMatchObject({ type: 'rsa' });
  expect(createPublicKey(outputs.publicKey).asymmetricKeyDetails.modulusLength).toBe(2048);
  expect(outputs.privateKey).toContain('ENCRYPTED');

  const pathIn = (reference) => reference.slice(reference.indexOf('/v1/') + 3);
  const { secret_refs } = await api.get(pathIn(outputs.pair));
  await expectAllDeleted();
  for (const made of [outputs.key, outputs.pair, ...secret_refs.map((each) => each.secret_ref)])
    expect(await unlessGone(api.get(pathIn(made)))).toBeUndefined();
});

test('settings that cannot work together are refused before anything is made', async () => {
  const stack = await newStack();
  const errors = await stack.errors(
    hot({
      secret: os('Barbican::Secret', { payload: 'x', payload_content_encoding: 'base64' }),
      order: os('Barbican::Order', { type: 'key', algorithm: 'aes', subject_dn: 'cn=x' }),
      container: os('Barbican::RSAContainer', { public_key_ref: 'nothing' }),
    }),
  );
  for (const cause of ['payload_content_encoding', 'bit_length', 'subject_dn', 'no secret "nothing"'])
    expect(errors.join()).toContain(cause);
});
