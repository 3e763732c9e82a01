// These walk the route table, so a new route is covered as soon as it is added.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FAULT } from '../../src/api/heat/shapes.js';
import { routes } from '../../src/api/routes.js';
import { flawOf } from '../../src/api/validation.js';
import { client, hot, network, startWorld, value } from './support.js';

const MARK = 'only-for-demo';
const PASSWORD = 'hidden-password';

async function furnishedWorld() {
  const world = await startWorld();
  const demo = await world.as('demo');
  const parameters = { password: { type: 'string', hidden: true } };
  const resources = { thing: { ...value(MARK), metadata: { note: MARK } }, net: network(MARK) };
  const template = hot(resources, { description: MARK, parameters, outputs: { out: { value: MARK } } });
  const path = await demo.create('web', template, { parameters: { password: PASSWORD }, files: { note: MARK } });
  const snapshot = (await demo.call('POST', `${path}/snapshots`, { name: MARK })).json.id;
  await demo.settle(path, 'SNAPSHOT_COMPLETE');
  const config = (await demo.call('POST', '/software_configs', { name: MARK, config: MARK })).json.software_config.id;
  const work = { server_id: 'a-server', config_id: config, status_reason: MARK };
  const deployment = (await demo.call('POST', '/software_deployments', work)).json.software_deployment.id;
  const event = (await demo.call('GET', `${path}/resources/thing/events`)).json.events[0].id;
  const id = path.split('/').at(-1);
  const manager = await world.withRole('admin');
  const published = { name: 'mine', type: 'Demo::Thing', scope: 'project', default: true };
  expect(
    (await manager.call('POST', '/templates', { ...published, template: hot({}, { description: MARK }) })).status,
  ).toBe(201);
  const names = {
    template: 'mine',
    id,
    snapshot,
    config,
    deployment,
    server: work.server_id,
    event,
    resource: 'thing',
    key: 'out',
    type: 'OS::Heat::Value',
  };
  // It would show the hidden parameter, if it were planned with the stack's values.
  const prying = hot(
    { thing: value({ get_param: 'password' }) },
    { parameters: { password: { type: 'string', default: '' } } },
  );
  const target = { input: { template: 't', files: { t: JSON.stringify(prying) } } };
  const inputs = {
    operation: 1,
    ...names,
    stack: id,
    name: 'mine',
    target,
    input: target.input,
    action: 'CHECK',
    unhealthy: true,
    isProtected: true,
    hook: 'pre-create',
    to: 'moved',
    document: '{}',
  };

  /** A request that would work for a member of the stack's project. */
  function requestFor(route) {
    const given = { ...names, name: route.path.includes(':id') ? 'web' : id, version: 'heat_template_version.wallaby' };
    const filled = route.path.replace(/:(\w+)/g, (_, name) => {
      expect(given, `Give the walk a value for ${route.path}`).toHaveProperty(name);
      return given[name];
    });
    const command = /^\/convect\/(\w+)/.exec(route.path)?.[1];
    const members = route.body?.properties ?? {};
    let body = members.template
      ? { stack_name: 'fresh', name: 'mine', type: 'Demo::Thing', template: prying }
      : route.body && {};
    if (members.server_id) body = work;
    if (members.suspend) body = { check: null };
    if (members.mark_unhealthy) body = { mark_unhealthy: true };
    if (command)
      body = Object.fromEntries(
        [...route.body.required, ...(members.stack ? ['stack'] : [])].map((name) => [name, inputs[name]]),
      );
    return [route.method, filled, body];
  }

  async function everything() {
    const { db } = world.service.runtime.store.backend;
    const tables = (await db.introspection.getTables()).map(({ name }) => name);
    // The end of an earlier request may still be releasing its grant.
    const rows = await Promise.all(tables.map((name) => db.selectFrom(name).selectAll().execute()));
    const text = JSON.stringify(rows, (key, member) => (key === 'heldUntil' ? undefined : member));
    return [JSON.parse(text), world.cloud.list('networks'), world.cloud.list('trusts')];
  }
  return { ...world, demo, id, requestFor, everything };
}

const label = ({ method, path }) => `${method} ${path}`;
const createsItsOwn = (route) =>
  route.method === 'POST' &&
  ['/stacks', '/software_configs', '/templates', '/convect/publish', '/convect/up'].includes(route.path);

test('another project gets no data from any route, and changes nothing', async () => {
  const world = await furnishedWorld();
  const before = await world.everything();
  const [own, posing] = [await world.as('other'), await world.as('other', { project: world.demo.projectId })];
  for (const route of routes) {
    const request = world.requestFor(route);
    expect((await client(world.service.url, 'wrong').call(...request)).status, label(route)).toBe(401);
    expect((await posing.call(...request)).status, label(route)).toBe(403);
    if (createsItsOwn(route)) continue;
    const { status, text } = await own.call(...request);
    for (const secret of [MARK, PASSWORD, world.demo.projectId]) expect(text, label(route)).not.toContain(secret);
    // It takes the id of a stack that it cannot see as the name of a new one.
    if (route.path === '/convect/plan') expect(text).not.toMatch(/"action": ?"(update|replace|delete)"/);
    else if (/:(name|config|template)/.test(route.path)) expect([403, 404], label(route)).toContain(status);
    else if (JSON.stringify(request).includes(world.id)) expect([400, 404], label(route)).toContain(status);
  }
  expect(await world.everything()).toEqual(before);

  // These add rows of the caller's own, and must leave the others as they are.
  for (const route of routes.filter(createsItsOwn))
    expect((await own.call(...world.requestFor(route))).text, label(route)).not.toContain(MARK);
  expect((await world.everything()).flat(2)).toEqual(expect.arrayContaining(before.flat(2)));
});

test('a reader can read, sees no hidden parameter, and changes nothing on any route', async () => {
  const world = await furnishedWorld();
  const reader = await world.withRole('reader');
  const before = await world.everything();
  for (const route of routes) {
    const { status, text, json } = await reader.call(...world.requestFor(route));
    expect(text, label(route)).not.toContain(PASSWORD);
    const documented = route.role === 'reader' ? route.replies : { 403: FAULT };
    expect(Object.keys(documented), `${label(route)} ${text}`).toContain(String(status));
    if (documented[status]) expect(flawOf(documented[status], json, label(route))).toBeUndefined();
  }
  expect(await world.everything()).toEqual(before);
});

test('no body or query causes a 500', async () => {
  const { demo, requestFor, log } = await furnishedWorld();
  const odd = fc.constantFrom(
    '',
    '..',
    '__proto__',
    'constructor',
    '\ud800',
    '\0',
    '-1',
    '1e99',
    'true',
    'a,b',
    '(',
    '{',
    'web',
    1e300,
    -1,
    0,
  );
  const junk = fc.oneof(odd, fc.jsonValue({ maxDepth: 2 }));
  /** Mostly of the schema's shape, so that it gets past the first check. */
  function near(schema) {
    const parts = Object.entries(schema.properties ?? {}).map(([name, inner]) => [name, near(inner)]);

    if (parts.length > 0)
      return fc.oneof({ weight: 5, arbitrary: fc.record(Object.fromEntries(parts), { requiredKeys: [] }) }, junk);
    return schema.type === 'string' ? fc.oneof(odd, fc.constant('web')) : junk;
  }
  // Last, so that the stack is there for the rest.
  const deletes = (route) => Number(route.method === 'DELETE' || route.path.endsWith('/down'));
  for (const route of routes.toSorted((a, b) => deletes(a) - deletes(b))) {
    const [method, path, valid] = requestFor(route);
    const members = Object.entries(route.body?.properties ?? {});
    const oneWrong = members.map(([name, schema]) => near(schema).map((wrong) => ({ ...valid, [name]: wrong })));

    const body = route.body
      ? fc.oneof(fc.string(), ...oneWrong.map((arbitrary) => ({ arbitrary, weight: 2 })), near(route.body))
      : fc.constant(undefined);
    const query = fc.array(fc.tuple(fc.constantFrom('x', ...(route.query ?? [])), odd), { maxLength: 2 });
    const paths = fc.oneof(
      { weight: 6, arbitrary: fc.constant(path) },
      fc.constantFrom('%00', '%ff', '__proto__').map((last) => path.replace(/[^/]+$/, last)),
    );
    const numRuns =
      4 + 6 * members.length + 3 * (route.query?.length ?? 0) + (route.path.startsWith('/convect') ? 20 : 0);
    await fc.assert(
      fc.asyncProperty(paths, query, body, async (at, pairs, content) => {
        const text = content === undefined || typeof content === 'string' ? content : JSON.stringify(content);
        const { status, json } = await demo.call(method, `${at}?${new URLSearchParams(pairs)}`, text);
        expect(status, `${label(route)} ${log.findLast(({ err }) => err)?.err.stack}`).toBeLessThan(500);
        if (status >= 400) expect(flawOf(FAULT, json, label(route))).toBeUndefined();
      }),
      { seed: 8004, numRuns, endOnFailure: true },
    );
  }
});
