// The life of cloud.js with no engine: only the calls that change something, in the template's order, and while anything
// is awaited one list a second. No state is kept and nothing is checked, so its time is about the cloud's own.
import { setTimeout as sleep } from 'node:timers/promises';
import { useCloud } from 'convect/testing';

const LOOK_MS = 1000;

/** Gives a function that waits until an item, or its absence, passes a test. All its waits share each list. */
function watcher(service, kind, lookMs) {
  let next;
  async function look() {
    await sleep(lookMs);
    return service.list(`/${kind}/detail`, kind).finally(() => {
      next = undefined;
    });
  }
  return async (id, isDone) => {
    for (;;) {
      next ??= look();
      const item = (await next).find((each) => each.id === id);
      if (/error/i.test(item?.status ?? '')) throw new Error(`${id} has failed.`);
      if (isDone(item)) return;
    }
  };
}

const idOf = async (service, kind, name) =>
  (await service.list(`/${kind}`, kind)).find((each) => each.name === name).id;
export const has = (status) => (item) => item?.status === status;
const isGone = (item) => !item;

/** Looks up what a server on that network needs. Gives those ids, the services, and a wait for servers and one for volumes. */
export async function prepareCalls(session, network, lookMs = LOOK_MS) {
  const [neutron, nova, cinder, glance] = ['network', 'compute', 'block-storage', 'image'].map((type) =>
    session.service(type),
  );
  const [networkId, flavorRef, imageRef] = await Promise.all([
    idOf(neutron, 'networks', network),
    idOf(nova, 'flavors', 'm1.tiny'),
    idOf(glance, 'images', 'cirros'),
    cinder.url(),
  ]);
  const [untilServer, untilVolume] = [watcher(nova, 'servers', lookMs), watcher(cinder, 'volumes', lookMs)];
  return { neutron, nova, cinder, networkId, flavorRef, imageRef, untilServer, untilVolume };
}

export async function bareCalls(count) {
  const test = await useCloud(process.env.OS_CLOUD);
  const { clouds } = test.runtime;
  const prepared = await prepareCalls(await clouds.session(clouds.configured()), 'public');
  const { neutron, nova, cinder, networkId: outside, flavorRef, imageRef, untilServer, untilVolume } = prepared;
  const pathOf = (kind) => `/${kind.replaceAll('_', '-')}s`;
  const make = async (service, kind, fields) => (await service.post(pathOf(kind), { [kind]: fields }))[kind].id;
  const remove = async (service, kind, id) => service.delete(`${pathOf(kind)}/${await id}`);
  // Each member of these is the promise of an id.
  const shared = {};
  let units;

  function createUnit() {
    const volume = make(cinder, 'volume', { size: 1 });
    const port = Promise.all([shared.net, shared.subnet, shared.group]).then(([network_id, subnet_id, group]) =>
      make(neutron, 'port', { network_id, fixed_ips: [{ subnet_id }], security_groups: [group] }),
    );
    const server = port.then((id) =>
      make(nova, 'server', { name: 'bench', imageRef, flavorRef, networks: [{ port: id }] }),
    );
    const attachment = Promise.all([server, volume]).then(async ([id, volumeId]) => {
      await Promise.all([untilServer(id, has('ACTIVE')), untilVolume(volumeId, has('available'))]);
      await nova.post(`/servers/${id}/os-volume_attachments`, { volumeAttachment: { volumeId } });
      await untilVolume(volumeId, has('in-use'));
    });
    const address = Promise.all([port, shared.uplink]).then(([port_id]) =>
      make(neutron, 'floatingip', { floating_network_id: outside, port_id }),
    );
    return { volume, port, server, attachment, address };
  }

  const link = async (action) =>
    neutron.put(`/routers/${await shared.router}/${action}_router_interface`, { subnet_id: await shared.subnet });

  async function create() {
    shared.net = make(neutron, 'network', {});
    shared.router = make(neutron, 'router', { external_gateway_info: { network_id: outside } });
    shared.group = make(neutron, 'security_group', { name: 'bench' });
    shared.subnet = shared.net.then((network_id) =>
      make(neutron, 'subnet', { network_id, cidr: '10.90.0.0/20', ip_version: 4 }),
    );
    const ssh = { direction: 'ingress', protocol: 'tcp', port_range_min: 22, port_range_max: 22 };
    shared.rule = shared.group.then((security_group_id) =>
      make(neutron, 'security_group_rule', { security_group_id, ...ssh }),
    );
    shared.uplink = Promise.all([shared.router, shared.subnet]).then(() => link('add'));
    units = Array.from({ length: count }, createUnit);
    await Promise.all([shared, ...units].flatMap(Object.values));
  }

  async function deleteUnit(unit, addressGone) {
    const [server, volume] = [await unit.server, await unit.volume];
    await nova.delete(`/servers/${server}/os-volume_attachments/${volume}`);
    await untilVolume(volume, has('available'));
    await Promise.all([
      remove(cinder, 'volume', volume).then(() => untilVolume(volume, isGone)),
      remove(nova, 'server', server)
        .then(() => Promise.all([untilServer(server, isGone), addressGone]))
        .then(() => remove(neutron, 'port', unit.port)),
    ]);
  }

  async function destroy() {
    const addresses = units.map(({ address }) => remove(neutron, 'floatingip', address));
    const unlinked = Promise.all(addresses).then(() => link('remove'));
    const emptied = Promise.all(units.map((unit, index) => deleteUnit(unit, addresses[index])));
    await Promise.all([
      unlinked.then(() => remove(neutron, 'router', shared.router)),
      Promise.all([emptied, remove(neutron, 'security_group_rule', shared.rule)]).then(() =>
        remove(neutron, 'security_group', shared.group),
      ),
      Promise.all([emptied, unlinked])
        .then(() => remove(neutron, 'subnet', shared.subnet))
        .then(() => remove(neutron, 'network', shared.net)),
    ]);
  }

  const NEUTRON_KINDS = ['network', 'subnet', 'router', 'port', 'floatingip', 'security_group'];
  return {
    create,
    check: () =>
      Promise.all([
        ...NEUTRON_KINDS.map((kind) => neutron.get(pathOf(kind))),
        nova.get('/servers/detail'),
        cinder.get('/volumes/detail'),
      ]),
    change: async () => nova.put(`/servers/${await units[0].server}/metadata`, { metadata: { label: 'rev1' } }),
    destroy,
    close: () => test.close(),
  };
}
