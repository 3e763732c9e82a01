// Compares each type's properties and attributes with those of a running Heat.
// A difference passes if a row of docs/differences.md names both the type and the property.
// Usage, in the lab: compare-schemas.js [--cloud lab-admin] [--port 18004]
import { readFileSync } from 'node:fs';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { describeTypes } from '../../dist/index.js';
import { useCloud } from '../../dist/testing.js';
import { Tally } from '../support/tally.js';

const { values: flags } = parseArgs({
  // Heat hides some types from all but administrators.
  options: { cloud: { type: 'string', default: 'lab-admin' }, port: { type: 'string', default: '18004' } },
});
const rows = readFileSync(new URL('../../docs/differences.md', import.meta.url), 'utf8').split('\n');
const isListed = (type, name) => rows.some((row) => row.includes(`\`${type}\``) && row.includes(`\`${name}\``));

/** Heat's schemas in the form of Convect's reference, in which members are updated as their property is. */
function* flattened(schemas, prefix = '', inherited) {
  for (const [key, schema] of Object.entries(schemas ?? {})) {
    const item = schema.schema?.['*'];
    const on_change = inherited ?? (schema.immutable ? 'refused' : schema.update_allowed ? 'update' : 'replace');
    const type = item && item.type !== 'map' ? `list of ${item.type}` : schema.type;
    yield { name: prefix + key, type, required: schema.required, default: schema.default ?? undefined, on_change };
    yield* flattened((item ?? schema).schema, `${prefix}${key}${item ? '.*' : ''}.`, on_change);
  }
}

/** Heat declares a few defaults as text, such as "False", and converts them on use. */
function isSame(ours, theirs) {
  const text = (value) => String(value).toLowerCase();
  return isDeepStrictEqual(ours, theirs) || (typeof theirs === 'string' && text(ours) === text(theirs));
}

function* differences(ours, theirs, aspects) {
  const names = new Set(theirs.map(({ name }) => name));
  // Heat does not show the old names that it still accepts.
  for (const { name, deprecated } of ours) if (!names.has(name) && !deprecated) yield [name, 'only in Convect'];
  for (const heats of theirs) {
    const own = ours.find(({ name }) => name === heats.name);
    if (!own) yield [heats.name, 'only in Heat'];
    for (const aspect of aspects.filter((each) => own && !isSame(own[each], heats[each]))) {
      yield [heats.name, `${aspect} is ${JSON.stringify(own[aspect])}, and in Heat ${JSON.stringify(heats[aspect])}`];
    }
  }
}

const target = await useCloud(flags.cloud);
const tally = new Tally();
try {
  const session = await target.session();
  const root = `http://127.0.0.1:${flags.port}/v1/${(await session.identity()).projectId}/resource_types`;
  const headers = { 'X-Auth-Token': await session.token() };
  async function ask(path) {
    const reply = await fetch(root + path, { headers });
    if (!reply.ok) throw new Error(`Heat answered ${reply.status} to ${root}${path}.`);
    return reply.json();
  }
  const offered = new Set((await ask('')).resource_types);
  // A template's parameters cannot say as much as a schema.
  for (const type of describeTypes().filter(({ name, source }) => offered.has(name) && source !== 'template')) {
    const { properties, attributes } = await ask(`/${type.name}`);
    const named = Object.entries(attributes).flatMap(([name, about]) =>
      name === 'show' ? [] : [{ name, type: about.type }],
    );
    const unlisted = (what, found) =>
      [...found].filter(([name]) => !isListed(type.name, name)).map(([name, how]) => `${what} ${name}: ${how}`);
    tally.judge(type.name, [
      ...unlisted(
        'property',
        differences(type.properties, [...flattened(properties)], ['type', 'required', 'default', 'on_change']),
      ),
      ...unlisted('attribute', differences(type.attributes, named, ['type'])),
    ]);
  }
} finally {
  await target.close();
}
tally.finish();
