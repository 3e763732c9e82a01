// What a service does by itself when the cloud or its store lets it down.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { StoreUnavailable } from '../../src/store/index.js';
import { eventually, hot, network, startWorld } from './support.js';

const isNetworkCreate = ({ method, path }) => method === 'POST' && path.endsWith('/networks');
const refusal = (status) => ({ status, body: { error: { message: 'Not now' } } });

async function start(patience = {}) {
  const { cloud, service, as } = await startWorld();
  service.runtime.supervisor.retryPolicy = { pausesMs: [10, 20], inFlightMs: 0, ...patience };
  const api = await as('demo');
  const get = async (path) => (await api.call('GET', path)).json;
  return {
    cloud,
    service,
    api,
    named: (name) => cloud.list('networks').filter((each) => each.name === name),
    retries: async (path) =>
      (await get(`${path}/events`)).events
        .map((event) => event.resource_status_reason)
        .filter((reason) => reason.startsWith('Trying again'))
        .toSorted(),
    statuses: async (path) =>
      (await get(`${path}/resources?nested_depth=2`)).resources.map((each) => each.resource_status),
    spoilOnce(isWanted, spoil) {
      const stop = cloud.intercept((request, proceed) => {
        if (!isWanted(request)) return undefined;
        stop();
        return spoil(proceed);
      });
    },
  };
}

test.each([['drop'], [refusal(500)], [refusal(504)]])('a create whose reply is %j goes on unasked', async (reply) => {
  const { api, named, retries, spoilOnce } = await start();
  let made = '';
  spoilOnce(isNetworkCreate, async (proceed) => {
    made = (await proceed()).body.network.id;
    return reply;
  });
  const path = await api.create('web', hot({ net: network('lan') }));
  expect(named('lan').map(({ id }) => id)).toEqual([made]);
  expect(await retries(path)).toEqual([expect.stringContaining('The network service')]);
});

test('a create that takes effect after its connection was lost is not made twice', async () => {
  const { cloud, api, named, spoilOnce } = await start({ inFlightMs: 500 });
  const landings = [];
  spoilOnce(isNetworkCreate, (proceed) => {
    const looked = () => cloud.calls.findLast(({ path }) => path.endsWith('/networks')).method === 'GET';
    landings.push(sleep(5).then(async () => (await eventually(looked).toBe(true)) ?? proceed()));
    return 'drop';
  });
  await api.create('web', hot({ net: network('lan') }));
  await Promise.all(landings);
  expect(named('lan')).toHaveLength(1);
});

test('a create that was stopped between calls is not waited for', async () => {
  const { cloud, api } = await start({ inFlightMs: 600_000 });
  let refused = 0;
  cloud.intercept(({ method, path }) => {
    if (method !== 'POST' || !path.endsWith('/os-volume_attachments')) return undefined;
    refused++;
    return { status: 409, body: { conflictingRequest: { message: 'Instance is locked' } } };
  });
  const [instance_uuid, volume_id] = [{ get_resource: 'server' }, { get_resource: 'disk' }];
  const resources = {
    server: { type: 'OS::Nova::Server', properties: { image: 'cirros', flavor: 'm1.tiny' } },
    disk: { type: 'OS::Cinder::Volume', properties: { size: 1 } },
    attachment: { type: 'OS::Cinder::VolumeAttachment', properties: { instance_uuid, volume_id } },
  };
  const path = await api.start('web', hot(resources));
  await eventually(() => refused).toBeGreaterThan(1);
  await api.remove(path);
  expect(cloud.list('volumes')).toEqual([]);
});

test('a 500 in an update replaces nothing', async () => {
  const { cloud, api, spoilOnce } = await start();
  const disk = (size) => hot({ disk: { type: 'OS::Cinder::Volume', properties: { size } } });
  const path = await api.create('web', disk(1));
  const [{ id }] = cloud.list('volumes');
  spoilOnce(
    (request) => request.path.endsWith('/action'),
    () => refusal(500),
  );
  await api.update(path, disk(2));
  expect(cloud.list('volumes')).toMatchObject([{ id, size: 2 }]);
});

test('trouble that lasts fails the operation after the last pause', async () => {
  const { cloud, api, retries } = await start();
  cloud.intercept((request) => (isNetworkCreate(request) ? refusal(502) : undefined));
  const path = await api.start('web', hot({ net: network('lan') }));
  expect((await api.settle(path, 'CREATE_FAILED')).stack_status_reason).toContain('HTTP 502');
  expect(await retries(path)).toEqual([expect.stringContaining('in 0.01 s'), expect.stringContaining('in 0.02 s')]);
});

test('a dead credential is not tried again', async () => {
  const { cloud, api, retries, spoilOnce } = await start();
  spoilOnce(isNetworkCreate, () => {
    cloud.intercept(({ method }) => (method === 'POST' ? refusal(401) : undefined));
    return refusal(401);
  });
  const path = await api.start('web', hot({ net: network('lan') }));
  await api.settle(path, 'CREATE_FAILED');
  expect(await retries(path)).toEqual([]);
});

test('a pause that would outlast the timeout is not begun', async () => {
  const { api, retries, spoilOnce } = await start({ pausesMs: [61_000] });
  spoilOnce(isNetworkCreate, () => 'drop');
  const path = await api.start('web', hot({ net: network('lan') }), { timeout_mins: 1 });
  await api.settle(path, 'CREATE_FAILED');
  expect(await retries(path)).toEqual([]);
});

test('a cancel ends a pause, and leaves nothing in progress', async () => {
  const { api, retries, statuses, spoilOnce } = await start({ pausesMs: [600_000] });
  spoilOnce(isNetworkCreate, () => 'drop');
  const path = await api.start('web', hot({ net: network('lan') }));
  await eventually(() => retries(path)).toHaveLength(1);
  expect((await api.call('POST', `${path}/actions`, { cancel_without_rollback: null })).status).toBe(200);
  expect((await api.settle(path, 'CREATE_FAILED')).stack_status_reason).toContain('cancelled');
  expect(await statuses(path)).toEqual(['CREATE_FAILED']);
});

/** Fails the next transaction, as a full disk would. */
function failNextWrite({ runtime: { store } }) {
  store.withStack = () => {
    delete store.withStack;
    return Promise.reject(new StoreUnavailable(new Error('The disk is full')));
  };
}

test('a group goes on growing after its owner has lost a write', async () => {
  const { api, service, named, statuses, spoilOnce } = await start();
  const properties = { min_size: 0, max_size: 5, resource: network('member') };
  const adjustment = { adjustment_type: 'change_in_capacity', scaling_adjustment: 1 };
  const path = await api.create(
    'web',
    hot({
      group: { type: 'OS::Heat::AutoScalingGroup', properties },
      grow: {
        type: 'OS::Heat::ScalingPolicy',
        properties: { auto_scaling_group_id: { get_resource: 'group' }, ...adjustment },
      },
    }),
  );
  spoilOnce(isNetworkCreate, () => failNextWrite(service));
  await api.call('POST', `${path}/resources/grow/signal`, {});
  await eventually(() => statuses(path)).toEqual(Array(3).fill(expect.stringMatching(/COMPLETE/)));
  expect(named('member')).toHaveLength(1);
});

test('a cancel outlives the owner that heard it', async () => {
  const { api, service, spoilOnce } = await start();
  let answer;
  spoilOnce(isNetworkCreate, (proceed) => new Promise((resolve) => (answer = resolve)).then(proceed));
  const path = await api.start('web', hot({ net: network('lan'), next: network('next', { depends_on: 'net' }) }));
  await eventually(() => answer).toBeDefined();
  await api.call('POST', `${path}/actions`, { cancel_without_rollback: null });
  // Long enough for the owner to write what it has.
  await sleep(300);
  failNextWrite(service);
  answer();
  expect((await api.settle(path, 'CREATE_FAILED')).stack_status_reason).toContain('cancelled');
});
