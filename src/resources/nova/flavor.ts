import { attr, type Infer, prop, type ReadContext } from '../../plugin/index.js';
import { idOf } from '../shared/identity.js';
import { lookedUp } from '../shared/inventory.js';
import { extraSpecs, setExtraSpecs, syncMembers } from '../shared/members.js';
import { driftedMap, metadataText } from '../shared/metadata.js';
import { sameSet } from '../shared/observed.js';
import { RestItem } from '../shared/rest-item.js';
import { uniqueResource } from '../shared/unique-resource.js';
import { flavors } from './api.js';

const SPECS = 'os-extra_specs';
const IS_PUBLIC = 'os-flavor-access:is_public';

const properties = {
  tenants: prop
    .list(
      "The projects that may use a private one; by default, the stack's.",
      prop.idOf('keystone.project', 'A project.'),
    )
    .default([])
    .updatable(),
  flavorid: prop.string('Its id. By default, Nova makes one up.').sentAs('id'),
  name: prop.string('Its name.'),
  ram: prop.integer('Memory, in MB.').required(),
  vcpus: prop.integer('Virtual CPUs.').required(),
  disk: prop.integer('The root disk, in GB. 0 means the size of the image.').default(0),
  swap: prop.integer('Swap space, in MB.').default(0),
  ephemeral: prop.integer('A second local disk, in GB.').default(0).sentAs('OS-FLV-EXT-DATA:ephemeral'),
  rxtx_factor: prop.number('Its share of bandwidth, on hypervisors that have such a thing.').default(1),
  extra_specs: prop.map('Keys and values for the scheduler and the hypervisor.').updatable(),
  is_public: prop.boolean('Whether all projects may use it.').default(true).sentAs(IS_PUBLIC),
};

type Flavor = ReadContext<Infer<typeof properties>>;

const itemOf = (context: Flavor): RestItem => new RestItem(flavors, context.cloud, idOf(context));
const wantedUsers = ({ properties: { tenants }, stack }: Flavor): string[] =>
  tenants.length > 0 ? tenants : [stack.projectId];

async function usersOf({ service, path }: RestItem): Promise<string[]> {
  return (await service.list(`${path}/os-flavor-access`, 'flavor_access')).map(({ tenant_id }) => String(tenant_id));
}

async function setUsers(context: Flavor): Promise<void> {
  if (context.properties.is_public) return;
  const item = itemOf(context);
  await syncMembers(await usersOf(item), wantedUsers(context), (tenant, how) =>
    item.service.post(`${item.path}/action`, { [`${how}TenantAccess`]: { tenant } }),
  );
}

const basic = uniqueResource({
  type: 'OS::Nova::Flavor',
  description: 'A size of server. It takes an administrator.',
  api: flavors,
  inventory: lookedUp('flavor', { ...flavors, collection: { ...flavors.collection, listPath: '/flavors/detail' } }),
  properties,
  attributes: {
    is_public: attr.field('stable', IS_PUBLIC, { kind: 'boolean', description: 'Whether all projects may use it.' }),
    extra_specs: {
      kind: 'map',
      description: 'Its keys and values.',
      freshness: 'cached',
      fetch: (context) => extraSpecs(itemOf(context), SPECS),
    },
  },
  key: (context) => ({ name: context.properties.name || context.defaultName() }),
  narrow: () => ({ is_public: 'None' }),
  claims: ({ properties: { name, flavorid } }) => [
    ...(name ? [`flavor called ${name}`] : []),
    ...(flavorid && flavorid !== 'auto' ? [`flavor ${flavorid}`] : []),
  ],
  // Recent microversions refuse rxtx_factor, so its default is left out.
  adjust: ({ id, rxtx_factor, ...fields }) => ({
    ...fields,
    ...(id && id !== 'auto' ? { id } : {}),
    ...(rxtx_factor && rxtx_factor !== 1 ? { rxtx_factor } : {}),
  }),
  setters: {
    extra_specs: ({ values }, item) => setExtraSpecs(item, SPECS, metadataText(values.get('extra_specs'))),
    tenants: setUsers,
  },
  async drift(_found, context) {
    const item = itemOf(context);
    const users = context.properties.is_public ? undefined : await usersOf(item);
    return {
      ...driftedMap('extra_specs', context.values, await extraSpecs(item, SPECS)),
      // No projects at all cannot be told from the default by an empty list.
      ...(users && !sameSet(users, wantedUsers(context)) && { tenants: users.length > 0 ? users : undefined }),
    };
  },
});

export const flavor: typeof basic = {
  ...basic,
  async create(context) {
    await basic.create(context);
    if (context.properties.tenants.length === 0) await setUsers(context);
  },
};
