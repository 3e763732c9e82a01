import { expect, test } from 'vitest';
import { attr, hot, newSandboxStack, os, ref } from './support.js';

test('a metering label keeps its description, and its rule is replaced', async () => {
  const stack = await newSandboxStack({ user: 'admin' });
  const template = (direction) =>
    hot(
      {
        label: os('Neutron::MeteringLabel', { name: 'web', description: 'billing' }),
        rule: os('Neutron::MeteringRule', {
          metering_label_id: ref('label'),
          remote_ip_prefix: '10.0.0.0/8',
          direction,
        }),
      },
      { about: attr('label', 'description'), direction: attr('rule', 'direction') },
    );
  await stack.up(template('ingress'));
  expect(await stack.up(template('egress'))).toEqual({
    replaced: ['rule'],
    outputs: { about: 'billing', direction: 'egress' },
  });
  await stack.up(hot({}));
  expect(await stack.target.list('metering_labels')).toEqual([]);
});
