// The types of Nova, Cinder and Neutron that take an administrator.
import { expect, test } from 'vitest';
import { attr, hot, newStack, os, ref, unique } from './support.js';

test.concurrent("a flavor's specs and users change in place, and it is replaced under the same name", async (test) => {
  const stack = await newStack({ test, admin: true });
  const name = unique();
  const template = (ram, extra_specs, tenants) =>
    hot(
      { flavor: os('Nova::Flavor', { name, ram, vcpus: 1, is_public: false, extra_specs, tenants }) },
      { specs: attr('flavor', 'extra_specs') },
    );
  const nova = stack.service('compute');
  const users = () => nova.list(`/flavors/${stack.id('flavor')}/os-flavor-access`, 'flavor_access');
  await stack.up(template(64, { old: 1 }));
  const [own] = await users();
  expect(own.tenant_id).toBe((await (await stack.target.session()).identity()).projectId);
  expect(await stack.up(template(64, { size: 2 }, ['demo']))).toEqual({
    replaced: [],
    outputs: { specs: { size: '2' } },
  });
  expect((await users()).map(({ tenant_id }) => tenant_id === own.tenant_id)).toEqual([false]);

  await nova.delete(`/flavors/${stack.id('flavor')}/os-extra_specs/size`);
  expect(await stack.drift()).toEqual(['update flavor extra_specs']);
  await stack.repair();
  expect((await stack.up(template(128))).replaced).toEqual(['flavor']);
  expect(await stack.shown('flavor')).toMatchObject({ name, ram: 128 });
});

test.concurrent('a host aggregate changes in place, and is deleted while it has hosts', async (test) => {
  const stack = await newStack({ test, admin: true });
  const services = await stack.service('compute').list('/os-services', 'services');
  const hosts = [services.find(({ binary }) => binary === 'nova-compute').host];
  const template = (properties) => hot({ group: os('Nova::HostAggregate', { name: unique(), ...properties }) });
  await stack.up(template({ availability_zone: unique(), metadata: { old: 'yes' } }));
  expect((await stack.up(template({ availability_zone: unique(), metadata: { new: 1 } }))).replaced).toEqual([]);
  expect(Object.keys((await stack.shown('group')).metadata).sort()).toEqual(['availability_zone', 'new']);
  expect((await stack.up(template({ metadata: { fast: true } }))).replaced).toEqual(['group']);
  // A host in a zone of its own would turn other servers away.
  expect((await stack.shown('group')).availability_zone).toBeNull();
  await stack.up(template({ hosts, metadata: { fast: true } }));
  const shown = await stack.shown('group');
  expect([shown.hosts, shown.metadata]).toEqual([hosts, { fast: 'true' }]);
  expect(await stack.errors(template({ hosts: ['nowhere'] }))).toEqual([expect.stringContaining('no compute host')]);
});

test.concurrent('volume types, their encryption and their QoS specs change in place', async (test) => {
  const stack = await newStack({ test, admin: true });
  const [first, second] = [unique(), unique()];
  const template = (type, key_size, specs, tied) =>
    hot({
      a: os('Cinder::VolumeType', { name: first, is_public: false, ...type }),
      b: os('Cinder::VolumeType', { name: second, is_public: false }),
      secret: os('Cinder::EncryptedVolumeType', { volume_type: ref('a'), provider: 'luks', key_size }),
      limits: os('Cinder::QoSSpecs', { specs }),
      tie: os('Cinder::QoSAssociation', { qos_specs: ref('limits'), volume_types: [ref(tied)] }),
    });
  await stack.up(template({ metadata: { old: 'yes' } }, 256, { read_iops_sec: 10, consumer: 'both' }, 'a'));
  const changed = { metadata: { tier: 'cold' }, description: 'slow', projects: ['demo'] };
  expect((await stack.up(template(changed, 512, { write_iops_sec: 20 }, 'b'))).replaced).toEqual([]);

  const cinder = stack.service('block-storage');
  const [a, b, limits] = await Promise.all(['a', 'b', 'limits'].map(stack.shown));
  expect([a.extra_specs, a.description, a.qos_specs_id, b.qos_specs_id]).toEqual([
    { tier: 'cold' },
    'slow',
    null,
    limits.id,
  ]);
  expect([limits.specs, limits.consumer]).toEqual([{ write_iops_sec: '20' }, 'back-end']);
  expect((await cinder.get(`/types/${a.id}/encryption`)).key_size).toBe(512);
  expect(await cinder.list(`/types/${a.id}/os-volume-type-access`, 'volume_type_access')).toHaveLength(1);

  await cinder.get(`/qos-specs/${limits.id}/disassociate_all`);
  await cinder.delete(`/types/${a.id}/encryption/provider`);
  expect(await stack.drift()).toEqual(['create secret', 'update tie volume_types']);
  await stack.repair();
});

test.concurrent('quotas are set, and go back to the defaults when a limit or the resource is dropped', async (test) => {
  const stack = await newStack({ test, admin: true });
  const owner = { project: os('Keystone::Project', { name: unique() }) };
  const project = ref('project');
  const template = (compute, network, volume) =>
    hot({
      ...owner,
      compute: os('Nova::Quota', { project, ...compute }),
      network: os('Neutron::Quota', { project, ...network }),
      volume: os('Cinder::Quota', { project, ...volume }),
    });
  async function limits() {
    const id = stack.id('project');
    const { cores, instances } = (await stack.service('compute').get(`/os-quota-sets/${id}`)).quota_set;
    const { port, router } = (await stack.service('network').get(`/quotas/${id}`)).quota;
    const { volumes, gigabytes } = (await stack.service('block-storage').get(`/os-quota-sets/${id}`)).quota_set;
    return { cores, instances, port, router, volumes, gigabytes };
  }
  await stack.up(hot(owner));
  const usual = await limits();
  await stack.up(template({ cores: 1, injected_files: 1 }, { port: 2 }, { volumes: 3 }));
  expect(await limits()).toEqual({ ...usual, cores: 1, port: 2, volumes: 3 });
  await stack.up(template({ instances: 4 }, { router: 5 }, { gigabytes: 6 }));
  expect(await limits()).toEqual({ ...usual, instances: 4, router: 5, gigabytes: 6 });
  await stack.up(hot(owner));
  expect(await limits()).toEqual(usual);
});
