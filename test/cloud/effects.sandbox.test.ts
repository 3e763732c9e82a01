import { describe, expect, test } from 'vitest';
import { Catalog } from '../../src/engine/types/catalog.js';
import { UNKNOWN } from '../../src/plugin/index.js';
import { builtinPlugins } from '../../src/resources/index.js';
import { startSandbox } from '../../src/testing/index.js';
import { os } from '../support/templates.js';
import { hot, newSandboxStack, server } from './support.js';

const { types } = new Catalog(builtinPlugins);
const typeOf = (name) => types.get(name).handlers;

/** The types whose deletion loses nothing and interrupts nothing, by the reason for that. */
const HARMLESS = {
  'It is a limit or a setting for what is made later.':
    /::(Quota|Flavor|FlavorProfile|HostAggregate|ServerGroup|VolumeType|EncryptedVolumeType|ShareType|QoSSpecs|QoSAssociation)$/,
  'The cloud refuses to delete it while it is in use.':
    /::(AvailabilityZone(Profile)?|SubnetPool|AddressScope|IKEPolicy|IPsecPolicy|PortPair(Group)?|FlowClassifier|L2Gateway|SecurityService|Region|AddressGroup|VPNEndpointGroup|Firewall(Rule|Policy)|ClusterTemplate|Trove::Configuration)$/,
  'It only watches, counts or shapes.': /Alarm$|::Metering(Label|Rule)$|::QoS\w*(Policy|Rule)$/,
  'It only carries messages to and from guests.':
    /WaitCondition(Handle)?$|::SwiftSignal(Handle)?$|Deployment$|::DeployedServer$/,
  'It makes nothing.': /^Convect::Lookup$/,
};

test('every type that touches the cloud says what its deletion costs, or is known to be harmless', () => {
  const touching = [...types.values()].map(({ handlers }) => handlers).filter((type) => !type.local && !type.composite);
  const isHarmless = ({ type }) => Object.values(HARMLESS).some((pattern) => pattern.test(type));
  expect(touching.length).toBeGreaterThan(100);
  expect(touching.filter((type) => Boolean(type.deleteEffect) === isHarmless(type)).map(({ type }) => type)).toEqual(
    [],
  );
});

const ONE = [{ name: 'one' }];
const BOTH = [...ONE, { name: 'two' }];

test.each([
  ['OS::Nova::Server', { image: 'a' }, { image: 'b' }, 'data'],
  ['OS::Nova::Server', { image: 'a' }, { image: UNKNOWN }, 'data'],
  ['OS::Nova::Server', { image: 'a', flavor: 'a' }, { image: 'b', flavor: 'b' }, 'data'],
  ['OS::Nova::Server', { user_data: 'a', user_data_update_policy: 'REBUILD' }, { user_data: 'b' }, 'data'],
  ['OS::Nova::Server', { user_data: 'a', user_data_update_policy: 'IGNORE' }, { user_data: 'b' }, undefined],
  ['OS::Nova::Server', { flavor: 'a' }, { flavor: 'b' }, 'downtime'],
  ['OS::Nova::Server', { networks: [{ port: 'a' }] }, { networks: [{ port: 'b' }] }, 'downtime'],
  ['OS::Nova::Server', { networks: [{ port: 'a' }] }, { networks: [{ port: 'a' }, { port: 'b' }] }, undefined],
  ['OS::Nova::Server', { name: 'a' }, { name: 'b' }, undefined],
  ['AWS::EC2::Instance', { ImageId: 'a', InstanceType: 'a', Volumes: [] }, { InstanceType: 'b' }, 'downtime'],
  ['OS::Cinder::Volume', {}, { backup_id: 'b' }, 'data'],
  ['OS::Cinder::Volume', { backup_id: 'b' }, { backup_id: undefined }, undefined],
  ['OS::Cinder::VolumeAttachment', { instance_uuid: 'a' }, { instance_uuid: 'b' }, 'downtime'],
  ['OS::Trove::Instance', { databases: BOTH }, { databases: ONE }, 'data'],
  ['OS::Trove::Instance', { databases: ONE }, { databases: UNKNOWN }, 'data'],
  ['OS::Trove::Instance', { databases: ONE }, { databases: BOTH }, undefined],
  ['OS::Neutron::LBaaS::Listener', { admin_state_up: true }, { admin_state_up: false }, 'downtime'],
  ['OS::Neutron::Net', { admin_state_up: false }, { admin_state_up: true }, undefined],
  ['OS::Neutron::Trunk', { admin_state_up: true }, { admin_state_up: false }, undefined],
  ['OS::Neutron::SecurityGroup', { rules: [] }, { rules: [{ direction: 'egress' }] }, 'downtime'],
  ['OS::Neutron::SecurityGroup', { rules: [] }, { rules: [{ direction: 'ingress' }] }, undefined],
  ['OS::Neutron::SecurityGroup', {}, { delete_default_rules: true }, 'downtime'],
  ['OS::Neutron::AddressGroup', { addresses: ['a', 'b'] }, { addresses: ['a'] }, 'downtime'],
  ['OS::Neutron::FWaaS::FirewallRule', { action: 'allow' }, { action: 'deny' }, 'downtime'],
  ['OS::Magnum::Cluster', { node_count: 2 }, { node_count: 3 }, undefined],
  ['OS::Magnum::NodeGroup', { node_count: 2 }, { node_count: UNKNOWN }, 'data'],
  ['OS::Swift::Object', { content: 'a' }, { content: 'b' }, undefined],
  ['OS::Swift::Object', {}, { content: 'b' }, 'data'],
  ['OS::Trove::User', { password: 'a' }, { password: 'b' }, 'downtime'],
  ['OS::Heat::Stack', { template: 'a' }, { template: 'b' }, 'data'],
])('%s, from %j with %j, has the impact %s', (type, previous, changes, impact) => {
  const change = { previous, changed: new Set(Object.keys(changes)) };
  expect(typeOf(type).updateEffect({ ...previous, ...changes }, change, {})?.impact).toBe(impact);
});

/** What a handler that only reads is given, for a resource of the stack. */
async function contextOf(stack, path, more = {}) {
  const cloud = await stack.target.session();
  return {
    cloud,
    physicalId: stack.id(path),
    properties: {},
    data: {},
    sibling: () => undefined,
    isWanted: async () => false,
    ...more,
  };
}

describe("a server's volumes", () => {
  const root = { image: 'cirros', volume_size: 1, delete_on_termination: true };
  const bootingFrom = (disk) => server({ image: undefined, block_device_mapping_v2: [disk] });
  const volumeIds = (stack) => stack.target.cloud.list('volumes').map(({ id }) => id);

  test('one that Nova made is named, and goes with the server', async () => {
    const stack = await newSandboxStack();
    await stack.up(hot({ db: bootingFrom(root) }));
    const [physicalId] = volumeIds(stack);
    const { deleteEffect } = typeOf('OS::Nova::Server');
    expect(await deleteEffect(await contextOf(stack, 'db'))).toMatchObject({
      impact: 'data',
      cascades: [{ noun: 'volume', physicalId }],
    });
    expect((await deleteEffect(await contextOf(stack, 'db', { sibling: () => ({}) }))).cascades).toEqual([]);
    await stack.up(hot({}));
    expect(volumeIds(stack)).toEqual([]);
  });
});

test.each([
  ['OS::Nova::Server', ['SHUTOFF', 'PAUSED', 'SUSPENDED', 'SHELVED_OFFLOADED', 'VERIFY_RESIZE'], ['ERROR']],
  ['OS::Cinder::Volume', ['in-use', 'backing-up', 'error_extending', 'error_backing-up'], ['error']],
  ['OS::Manila::Share', ['extending_error', 'shrinking_possible_data_loss_error'], ['error']],
])('%s is beyond use only when it is gone or truly in error', async (type, usable, broken) => {
  const isUsable = (item) =>
    typeOf(type).usable({
      physicalId: 'id',
      properties: {},
      data: {},
      cloud: { service: () => ({ poll: async () => item }) },
    });
  for (const status of usable) expect(await isUsable({ status }), status).toBe(true);
  for (const status of broken) expect(await isUsable({ status }), status).toBe(false);
  expect(await isUsable(undefined)).toBe(false);
});

test('a delete spares a volume that is attached while it discards an unfinished snapshot', async () => {
  await using sandbox = await startSandbox();
  const volume = os('Cinder::Volume', { size: 1 });
  const machine = os('Nova::Server', { image: 'cirros', flavor: 'm1.tiny', networks: [{ network: 'private' }] });
  const stack = await sandbox.up('web', hot({ server: machine, volume }));
  const [serverId, volumeId] = ['server', 'volume'].map((name) => stack.resource(name).physicalId);
  const isOnImages = ({ path }) => path.endsWith('/images');
  const refusal = { status: 403, body: { forbidden: { code: 403, message: 'Not now.' } } };
  const stopRefusing = sandbox.cloud.intercept((request) =>
    isOnImages(request) || request.body?.createImage ? refusal : undefined,
  );
  expect((await sandbox.wait(await sandbox.stacks.takeSnapshot('web'))).status).toBe('SNAPSHOT_FAILED');
  stopRefusing();

  const compute = (await sandbox.session()).service('compute');
  let isAttached = false;
  sandbox.cloud.intercept(async (request) => {
    if (!isOnImages(request) || isAttached) return;
    isAttached = true;
    const volumeAttachment = { volumeId, delete_on_termination: true };
    await compute.post(`/servers/${serverId}/os-volume_attachments`, { volumeAttachment });
  });
  expect((await sandbox.up('web', hot({ volume }))).status).toBe('UPDATE_COMPLETE');
  expect(isAttached).toBe(true);
  expect((await sandbox.list('volumes')).map(({ id }) => id)).toContain(volumeId);
});
