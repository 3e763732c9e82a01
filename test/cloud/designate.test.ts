import { expect, test } from 'vitest';
import { inspector } from './services.js';
import { attr, hot, newStack, os, ref } from './support.js';

test('zones and record sets are made, changed in place and deleted', async () => {
  const stack = await newStack();
  const template = (isFirst) =>
    hot(
      {
        zone: os('Designate::Zone', { name: 'example.org.', email: 'dns@example.org', ttl: isFirst ? 60 : 90 }),
        copy: os('Designate::Zone', {
          name: 'example.net.',
          type: 'SECONDARY',
          masters: [isFirst ? '192.0.2.1' : '192.0.2.2'],
        }),
        www: os('Designate::RecordSet', {
          zone: ref('zone'),
          name: 'www.example.org.',
          type: 'A',
          ...(isFirst ? { records: ['192.0.2.7'], ttl: 5 } : { records: ['192.0.2.8', '192.0.2.9'] }),
        }),
        unnamed: os('Designate::RecordSet', { zone: ref('zone'), type: 'TXT', records: ['hello'] }),
        domain: os('Designate::Domain', { name: 'example.com.', email: `${isFirst}@example.com` }),
        mail: os('Designate::Record', {
          domain: ref('domain'),
          name: 'example.com.',
          type: 'MX',
          data: 'mx.example.com.',
          priority: isFirst ? 1 : 10,
        }),
      },
      { serial: attr('zone', 'serial') },
    );
  const setsOf = (zone) => () => `/zones/${stack.id(zone)}/recordsets`;
  const { shown, api, pathOf, expectAllDeleted } = inspector(stack, 'dns', {
    zone: '/zones',
    copy: '/zones',
    domain: '/zones',
    www: setsOf('zone'),
    unnamed: setsOf('zone'),
    mail: setsOf('domain'),
  });
  await stack.up(template(true));
  const { replaced, outputs } = await stack.up(template(false));
  expect(replaced).toEqual([]);
  expect(await shown('zone')).toMatchObject({
    ttl: 90,
    status: 'ACTIVE',
    description: '',
    serial: Number(outputs.serial),
  });
  expect(await shown('copy')).toMatchObject({ masters: ['192.0.2.2'] });
  const { records, ttl } = await shown('www');
  expect([records.sort(), ttl]).toEqual([['192.0.2.8', '192.0.2.9'], null]);
  expect((await shown('unnamed')).name).toMatch(/\.example\.org\.$/);
  expect(await shown('domain')).toMatchObject({ email: 'false@example.com' });
  expect(await shown('mail')).toMatchObject({ records: ['10 mx.example.com.'] });

  await api.put(pathOf('www'), { records: ['192.0.2.66'] });
  expect(await stack.drift()).toEqual(['update www records']);
  await stack.repair();
  await expectAllDeleted();
});
