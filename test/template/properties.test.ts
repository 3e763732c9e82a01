import { expect, test } from 'vitest';
import {
  conformProperties,
  fromPlain,
  prop,
  Secret,
  schemasOf,
  setPath,
  toPlain,
  translateProperties,
  UNKNOWN,
} from '../../src/template/index.js';
import { collector } from './support.js';

const schemas = schemasOf({
  name: prop.string('').required(),
  description: prop.string('').updatable(),
  size: prop.integer('').default(1).range({ min: 1 }),
  password: prop.string('').secret().length({ min: 8 }),
  extra: prop.any(''),
  networks: prop.list(
    '',
    prop.object('', {
      network: prop.idOf('neutron.network', ''),
      uuid: prop.string('').replacedBy('network'),
      up: prop.boolean('').default(true),
    }),
  ),
});

function conform(given, options) {
  const seen = collector();
  const place = { file: 'f', path: ['properties'] };
  return { ...seen, ...conformProperties(schemas, fromPlain(given), { place, report: seen.report, ...options }) };
}

test('values are converted and filled in, in the order of the schema', () => {
  const { values } = conform(
    { networks: [{ up: 'FALSE' }, {}], extra: null, size: null, name: 5 },
    { description: 'Web' },
  );
  expect(JSON.stringify(toPlain(values))).toBe(
    '{"name":"5","description":"Web","size":1,"extra":null,"networks":[{"up":false},{"up":true}]}',
  );
  expect(toPlain(conform({ name: null, networks: null }).values)).toEqual({ name: '', size: 1 });
});

test('every fault is reported at its place, and its value becomes unknown', () => {
  const { problems, values } = conform({ sise: 1, size: 0, networks: [{ up: 'yes' }] });
  expect(problems).toMatchObject([
    { path: ['properties', 'sise'], atKey: true, suggestion: 'Did you mean "size"?' },
    { path: ['properties'], message: 'The property "name" is required' },
    { path: ['properties', 'size'] },
    { path: ['properties', 'networks', 0, 'up'] },
  ]);
  expect(toPlain(values)).toEqual({ name: UNKNOWN, size: UNKNOWN, networks: [{ up: UNKNOWN }] });
});

test('an old name moves, and its lookup points at what was written', () => {
  const given = { name: 'a', networks: [{ uuid: new Secret('private') }] };
  const { values, lookups, warnings } = conform(given);
  expect(warnings()).toEqual(['The property "networks.0.uuid" is deprecated']);
  const place = { path: ['properties', 'networks', 0, 'uuid'] };
  expect(lookups).toMatchObject([
    { value: 'private', secret: true, replace: true, path: ['networks', 0, 'network'], place },
  ]);
  expect(setPath(values, lookups[0].path, 'id').get('networks')).toEqual(
    fromPlain([{ network: new Secret('id'), up: true }]),
  );
  expect(toPlain(translateProperties(schemas, fromPlain(given)))).toEqual({
    name: 'a',
    networks: [{ network: 'private' }],
  });
  expect(conform({ name: 'a', networks: [{ uuid: 'a', network: 'b' }] }).errors()).toEqual([
    expect.stringMatching(/both/),
  ]);
});

test('what is unknown passes, and secrets stay out of messages', () => {
  expect(conform({ name: UNKNOWN, networks: [UNKNOWN] }).problems).toEqual([]);
  expect(new Set(conform(UNKNOWN).values.values())).toEqual(new Set([UNKNOWN]));
  expect(conform({ name: 'a', password: 'long enough' }).values.get('password')).toEqual(new Secret('long enough'));
  expect(conform({ name: 'a', size: new Secret('hunter2') }).errors()).toEqual([
    expect.not.stringContaining('hunter2'),
  ]);
});

test('an open type keeps what it has no schema for', () => {
  expect(conform({ name: 'a', constructor: 1 }, { open: true }).values.get('constructor')).toBe(1);
});
