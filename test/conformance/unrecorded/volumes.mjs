// Volumes that grow, boot a server, or come and go.
const hot = (resources, values = {}) => ({
  heat_template_version: '2021-04-16',
  resources,
  outputs: Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value }])),
});
const os = (type, properties = {}, more) => ({ type: `OS::${type}`, properties, ...more });
const ref = (name) => ({ get_resource: name });
const attr = (...path) => ({ get_attr: path });
const server = (properties) =>
  os('Nova::Server', { image: 'cirros', flavor: 'm1.tiny', networks: [{ network: 'private' }], ...properties });
const volume = (properties) => os('Cinder::Volume', { size: 1, ...properties });

const ids = async (stack) =>
  Object.fromEntries((await stack.resources()).map((r) => [r.resource_name, r.physical_resource_id]));
/** What the cloud says about a resource now. */
const shown = async (stack, name) =>
  (await stack.call('GET', `/resources/${name}?with_attr=show`)).json.resource.attributes.show;

/** Updates; gives the status and the resources whose physical id changed. */
async function updated(stack, template) {
  const before = await ids(stack);
  const status = await stack.update(template);
  const after = await ids(stack);
  return {
    status,
    replaced: Object.keys(before)
      .filter((name) => name in after && after[name] !== before[name])
      .sort(),
  };
}

/** A case on one stack, which must be created and, at the end, deleted. */
const on = (template, run) => async (t) => {
  const stack = await t.create(template);
  if (stack.status !== 'CREATE_COMPLETE') throw new Error(`create gave ${stack.status ?? stack.refused}`);
  await run(t, stack);
  t.see('delete', await stack.delete());
};

export default {
  'a volume grows in place': on(hot({ disk: volume() }), async (t, stack) => {
    t.see(
      'update',
      await updated(
        stack,
        hot({ disk: volume({ size: 2 }) }, { size: attr('disk', 'size'), status: attr('disk', 'status') }),
      ),
    );
    t.see('outputs', await stack.outputs());
  }),
  'a volume is attached and detached': async (t) => {
    const resources = { disk: volume(), server: server() };
    await on(
      hot({
        ...resources,
        attachment: os('Cinder::VolumeAttachment', { volume_id: ref('disk'), instance_uuid: ref('server') }),
      }),
      async (t, stack) => {
        const { server: id } = await ids(stack);
        const state = () =>
          shown(stack, 'disk').then((disk) => [disk.status, disk.attachments.map((a) => a.server_id === id)]);
        t.see('attached', await state());
        t.see('update', await updated(stack, hot(resources)));
        t.see('detached', await state());
      },
    )(t);
  },
  'a server boots from a volume': on(
    hot({
      disk: volume({ image: 'cirros' }),
      server: server({ image: undefined, block_device_mapping_v2: [{ volume_id: ref('disk') }] }),
    }),
    async (t, stack) => {
      const [disk, machine] = [await shown(stack, 'disk'), await shown(stack, 'server')];
      t.see('volume', [disk.status, disk.bootable, disk.attachments.map((a) => a.server_id === machine.id)]);
    },
  ),
};
