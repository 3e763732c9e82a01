import { randomUUID } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import { unlessGone } from '../../src/openstack/index.js';
import { startSandbox, type TestStack } from '../../src/testing/index.js';
import { startTarget } from '../support/target.js';
import { attr, hot, os, ref } from '../support/templates.js';

export { attr, hot, os, ref };

export const unique = () => `t${randomUUID().slice(0, 8)}`;

export const network = (subnet = {}) => ({
  net: os('Neutron::Net'),
  subnet: os('Neutron::Subnet', { network: ref('net'), cidr: '10.1.0.0/24', ...subnet }),
});
export const routed = () => ({
  ...network(),
  router: os('Neutron::Router', { external_gateway_info: { network: 'public' } }),
  link: os('Neutron::RouterInterface', { router: ref('router'), subnet: ref('subnet') }),
});
export const port = (properties = {}) => os('Neutron::Port', { network: ref('net'), ...properties });
export const server = (properties = {}) =>
  os('Nova::Server', { image: 'cirros', flavor: 'm1.tiny', networks: [{ allocate_network: 'none' }], ...properties });
export const volume = (properties = {}) => os('Cinder::Volume', { size: 1, ...properties });

const PLACES = {
  'OS::Neutron::Net': ['network', '/networks'],
  'OS::Neutron::Subnet': ['network', '/subnets'],
  'OS::Neutron::Port': ['network', '/ports'],
  'OS::Neutron::Router': ['network', '/routers'],
  'OS::Neutron::SecurityGroup': ['network', '/security-groups'],
  'OS::Neutron::SecurityGroupRule': ['network', '/security-group-rules'],
  'OS::Neutron::FloatingIP': ['network', '/floatingips'],
  'OS::Neutron::ProviderNet': ['network', '/networks'],
  'OS::Neutron::Segment': ['network', '/segments'],
  'OS::Neutron::SubnetPool': ['network', '/subnetpools'],
  'OS::Neutron::AddressScope': ['network', '/address-scopes'],
  'OS::Neutron::Trunk': ['network', '/trunks'],
  'OS::Neutron::QoSPolicy': ['network', '/qos/policies'],
  'OS::Neutron::RBACPolicy': ['network', '/rbac-policies'],
  'OS::Nova::FloatingIP': ['network', '/floatingips'],
  'OS::Nova::Flavor': ['compute', '/flavors'],
  'OS::Nova::HostAggregate': ['compute', '/os-aggregates'],
  'OS::Cinder::VolumeType': ['block-storage', '/types'],
  'OS::Cinder::QoSSpecs': ['block-storage', '/qos-specs'],
  'OS::Nova::Server': ['compute', '/servers'],
  'OS::Nova::KeyPair': ['compute', '/os-keypairs'],
  'OS::Nova::ServerGroup': ['compute', '/os-server-groups'],
  'OS::Cinder::Volume': ['block-storage', '/volumes'],
};

/** One stack. When the test ends it is deleted, and nothing that it ever had may be left. */
async function stackOn(target, whenFinished) {
  const session = await target.session();
  const name = unique();
  const everMade = new Map();
  let latest: TestStack;

  async function fetch({ type, physicalId }) {
    const [service, path] = PLACES[type];
    const reply = await unlessGone(session.service(service).get(`${path}/${physicalId}`));
    return reply && Object.values(reply)[0];
  }

  async function drift() {
    const { changes, diagnostics } = await target.stacks.plan(name, { repair: true });
    expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
    const named = ({ action, properties }) => (action === 'update' ? properties.map((each) => each.name ?? each) : []);
    return changes.map((change) => [change.action, change.path, ...named(change).sort()].join(' ')).sort();
  }

  const attempt = async (template, options) => note(await target.up(name, template, options));

  function note(stack) {
    latest = stack;
    for (const each of latest.resources) if (each.physicalId && PLACES[each.type]) everMade.set(each.physicalId, each);
    return latest;
  }

  whenFinished(async () => {
    await using _closing = target;
    if (!latest) return;
    expect(await target.down(name)).toMatchObject({ status: 'DELETE_COMPLETE' });
    expect((await Promise.all([...everMade.values()].map(fetch))).filter(Boolean)).toEqual([]);
  });

  return {
    target,
    name,
    attempt,
    service: (type) => session.service(type),
    id: (path) => latest.resource(path).physicalId,
    /** What the cloud itself says about a resource. */
    shown: (path) => fetch(latest.resource(path)),
    /** Must succeed, and leave nothing to do and no drift. Gives the outputs, and the resources whose physical id changed. */
    async up(template, options) {
      const before = latest?.resources ?? [];
      const { status, reason, outputs, resources } = await attempt(template, options);
      expect(`${status}: ${reason}`).toMatch(/^(CREATE|UPDATE)_COMPLETE/);
      expect(await target.changes(name, template, options)).toEqual([]);
      expect(await drift()).toEqual([]);
      const isReplaced = (now) =>
        before.some(({ path, physicalId }) => path === now.path && physicalId !== now.physicalId);
      return {
        outputs,
        replaced: resources
          .filter(isReplaced)
          .map(({ path }) => path)
          .sort(),
      };
    },
    /** What a repair would do, as `action path properties`. */
    drift,
    /** Must succeed and leave no drift. */
    async repair() {
      const { approval } = await target.stacks.plan(name, { repair: true });
      const { status, reason } = note(await target.wait(await target.stacks.up(name, { repair: true }, { approval })));
      expect(`${status}: ${reason}`).toMatch(/_COMPLETE/);
      expect(await drift()).toEqual([]);
    },
    async errors(template) {
      const { diagnostics } = await target.plan(name, template);
      return diagnostics
        .filter(({ severity }) => severity === 'error')
        .map(({ message, suggestion = '' }) => `${message} ${suggestion}`);
    },
  };
}

/** A concurrent test passes its context as `test`, since the global hook cannot tell which test calls it. */
export const newStack = async ({ test = { onTestFinished }, ...options } = {}) =>
  stackOn(await startTarget(options), test.onTestFinished);

/** For what needs faults, delays or a look inside the cloud. */
export const newSandboxStack = async ({ test = { onTestFinished }, ...options } = {}) =>
  stackOn(await startSandbox(options), test.onTestFinished);
