// Compares the store with the cloud, and with what the users were told. All must be at rest.
import { databaseOf } from '../support/database.js';
import { censusOf } from './template.js';

const COLLECTIONS = {
  networks: 'OS::Neutron::Net',
  subnets: 'OS::Neutron::Subnet',
  routers: 'OS::Neutron::Router',
  ports: 'OS::Neutron::Port',
  floatingips: 'OS::Neutron::FloatingIP',
  servers: 'OS::Nova::Server',
  volumes: 'OS::Cinder::Volume',
};

/** By collection, all that the cloud has. */
export const inventory = ({ cloud }) =>
  Object.fromEntries(Object.keys(COLLECTIONS).map((name) => [name, cloud.own.list(name)]));

const rowsOf = ({ store }, table) => databaseOf(store).selectFrom(table).selectAll();

async function checkHistory(world, { id, name, accepted }) {
  const operations = await rowsOf(world, 'operations').where('rootId', '=', id).execute();
  const history = operations.map(({ action, parameters }) => `${action} ${JSON.parse(parameters).version}`);
  for (const request of accepted)
    world.tally.check(history.includes(request), `${name}: ${request} was accepted, but the history is ${history}.`);
}

/** Gives how many counted. */
async function checkSignals(world, { id, name, signals }) {
  const events = rowsOf(world, 'events').where('rootId', '=', id).where('action', '=', 'SIGNAL');
  const reasons = (await events.orderBy('sequence').execute()).map(({ reason }) => reason);
  world.tally.check(
    reasons.length === signals && reasons.every((reason, i) => reason === `group goes from ${i + 1} to ${i + 2}.`),
    `${name}: ${signals} signals were accepted, but the events say: ${reasons}`,
  );
  return reasons.length;
}

function checkWiring({ tally }, { id, name, version }, resources, now) {
  const find = (collection, resource) => {
    const row = resources.find((each) => each.stackId === id && each.name === resource);
    return now[collection].find((item) => item.id === row?.physicalId) ?? {};
  };
  const [port, server] = [find('ports', 'port'), find('servers', 'server')];
  const attached = find('volumes', 'disk').attachments?.map(({ server_id }) => server_id);
  tally.check(Number.parseInt(port.mac_address?.slice(-2), 16) === version, `${name}: the port is of an old version.`);
  tally.check(port.device_id === server.id, `${name}: the port is not on the server.`);
  tally.check(find('floatingips', 'address').port_id === port.id, `${name}: the floating IP is not on the port.`);
  tally.check(String(attached) === server.id, `${name}: the volume is attached to [${attached}], not to the server.`);
}

function checkCloud({ tally }, resources, before, now, expected) {
  const recorded = new Set(resources.map(({ physicalId }) => physicalId));
  const addresses = new Set(now.floatingips.map(({ id }) => id));
  for (const [collection, type] of Object.entries(COLLECTIONS)) {
    const present = new Set(now[collection].map(({ id }) => id));
    const earlier = new Set(before[collection].map(({ id }) => id));
    const added = now[collection].filter(({ id }) => !earlier.has(id));
    // A port that a server, a router or a floating IP has made belongs to that.
    for (const { id, name, device_id: device, device_owner: owner } of added) {
      const isOwned = recorded.has(id) || recorded.has(device) || addresses.has(device) || owner === 'network:dhcp';
      tally.check(isOwned, `Orphan: ${collection} ${id} (${name}) belongs to no stack.`);
    }
    const wanted = [...earlier, ...resources.filter((row) => row.type === type).map((row) => row.physicalId)];
    for (const id of wanted) tally.check(present.has(id), `Missing: ${collection} ${id} is not in the cloud.`);
    const count = added.filter((item) => !item.device_owner?.startsWith('network:')).length;
    const due = expected.reduce((sum, census) => sum + census[collection], 0);
    tally.check(count === due, `The cloud has ${count} ${collection}, where the templates ask for ${due}.`);
  }
}

export async function checkAll(world, stacks, before) {
  const { tally } = world;
  const now = inventory(world);
  const resources = await rowsOf(world, 'resources').execute();
  const expected = [];
  for (const stack of stacks) {
    await checkHistory(world, stack);
    const counted = await checkSignals(world, stack);
    if (stack.isDeleted) continue;
    expected.push(censusOf(1 + counted));
    checkWiring(world, stack, resources, now);
  }
  checkCloud(world, resources, before, now, expected);
  for (const { name, action, status, reason } of await rowsOf(world, 'stacks').execute())
    tally.check(status === 'COMPLETE', `The stack ${name} is left ${action}_${status}: ${reason}`);
  for (const { id, name, action, status, reason, current } of resources) {
    tally.check(status === 'COMPLETE', `The resource ${name} (${id}) is left ${action}_${status}: ${reason}`);
    tally.check(current, `The resource ${name} (${id}) was replaced, but never deleted.`);
  }
  for (const { writer, holder, rows } of (await world.postgres?.audit()) ?? []) {
    const { pids } = world.processes.find(({ name }) => name === writer);
    tally.check(pids.has(JSON.parse(holder)?.pid), `${writer} wrote ${rows} rows of a stack held by ${holder}.`);
  }
}
