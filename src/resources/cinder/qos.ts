// Limits on the speed of volumes, and their ties to volume types.
import {
  type Context,
  type Document,
  defineResource,
  type Infer,
  prop,
  type ReadContext,
  unlessGone,
} from '../../plugin/index.js';
import { syncMembers } from '../shared/members.js';
import { driftedMap, metadataText } from '../shared/metadata.js';
import { RestItem } from '../shared/rest-item.js';
import { uniqueResource } from '../shared/unique-resource.js';
import { qosSpecSets, settingOf } from './api.js';

const DEFAULT_CONSUMER = 'back-end';

export const qosSpecs = uniqueResource({
  type: 'OS::Cinder::QoSSpecs',
  description: 'Limits on the speed of volumes. It takes an administrator.',
  api: qosSpecSets,
  properties: {
    name: prop.string('Its name.'),
    specs: prop.map('The limits, and the "consumer" that applies them.').required().updatable(),
  },
  key: (context) => ({ name: context.properties.name || context.defaultName() }),
  claims: ({ properties: { name } }) => (name ? [`QoS specs ${name}`] : []),
  setters: {
    async specs({ values }, item) {
      const wanted = metadataText(values.get('specs'));
      const keys = Object.keys((await item.get<{ specs: Document }>()).specs).filter(
        (key) => !Object.hasOwn(wanted, key),
      );
      if (keys.length > 0) await item.service.put(`${item.path}/delete_keys`, { keys }, { repeatable: false });
      await item.service.put(item.path, { qos_specs: { consumer: DEFAULT_CONSUMER, ...wanted } });
    },
  },
  drift: (_found, { values }, { specs, consumer }) =>
    driftedMap(
      'specs',
      values,
      { ...(specs as Document), consumer },
      consumer === DEFAULT_CONSUMER ? ['consumer'] : [],
    ),
  async delete({ cloud, physicalId }) {
    if (physicalId === undefined) return;
    const { service, path } = new RestItem(qosSpecSets, cloud, physicalId);
    await unlessGone(service.delete(path, { query: { force: true } }));
  },
});

const properties = {
  qos_specs: prop.idOf('cinder.qos_specs', 'The limits.').required(),
  volume_types: prop
    .list('The types to apply them to.', prop.idOf('cinder.vtype', 'A volume type.'))
    .required()
    .updatable(),
};

type Properties = Infer<typeof properties>;

const specsOf = (context: ReadContext<Properties>): RestItem =>
  new RestItem(qosSpecSets, context.cloud, context.properties.qos_specs);

async function tiedTypes(context: ReadContext<Properties>): Promise<string[] | undefined> {
  const specs = specsOf(context);
  if (!(await specs.read())) return undefined;
  return (await specs.service.list(`${specs.path}/associations`, 'qos_associations')).map(({ id }) => String(id));
}

/** Ties that were there before are somebody else's, so only the rest are recorded as its own. */
async function tie(
  context: Context<Properties>,
  wanted: readonly string[],
  adopted: readonly string[] = [],
): Promise<void> {
  const { service, path } = specsOf(context);
  const held = (await tiedTypes(context)) ?? [];
  const own = [
    ...((context.data.types as string[] | undefined) ?? adopted),
    ...wanted.filter((id) => !held.includes(id)),
  ];
  await context.record({ data: { types: own } });
  const concerned = held.filter((id) => own.includes(id) || wanted.includes(id));
  await syncMembers(concerned, wanted, (vol_type_id, how) =>
    service.get(`${path}/${how === 'add' ? 'associate' : 'disassociate'}`, { query: { vol_type_id } }),
  );
  await context.record({ data: { types: wanted.filter((id) => own.includes(id)) } });
}

export const qosAssociation = defineResource({
  type: 'OS::Cinder::QoSAssociation',
  description: 'Applies QoS specs to volume types. It takes an administrator.',
  service: 'block-storage',
  properties,
  order: ({ properties: { volume_types = [] } }) => ({ provides: volume_types.map(settingOf) }),
  claims: ({ properties: { volume_types } }) => volume_types.map((id) => `QoS specs of ${id}`),
  usable: async () => true,
  create: (context) => tie(context, context.properties.volume_types),
  update: (context, { previous }) => tie(context, context.properties.volume_types, previous.volume_types),
  delete: (context) => tie(context, [], context.physicalId === undefined ? [] : context.properties.volume_types),
  async observe(context) {
    const held = await tiedTypes(context);
    return held && { volume_types: context.properties.volume_types.filter((id) => held.includes(id)) };
  },
});
