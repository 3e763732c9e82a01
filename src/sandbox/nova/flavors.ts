import { Collection } from '../core/collection.js';
import { type Context, isTrue, ok, type Reply, type Route, route } from '../core/context.js';
import { conflict, notFound } from '../core/fault.js';
import { anything, flag, integer, map, readOnly, text } from '../core/fields.js';
import { readBody } from '../core/form.js';
import { actionRoute, mapRoutes } from '../core/rest.js';
import type { Doc, Json } from '../core/store.js';
import { linksOf, novaDialect } from './dialect.js';

export const EPHEMERAL = 'OS-FLV-EXT-DATA:ephemeral';
const PUBLIC = 'os-flavor-access:is_public';

export interface Flavor extends Doc {
  name: string;
  vcpus: number;
  ram: number;
  disk: number;
  swap: number;
  extra_specs: Json;
  _project_ids?: string[];
}

export const flavors: Collection<Flavor> = new Collection<Flavor>({
  dialect: novaDialect,
  kind: 'flavors',
  singular: 'flavor',
  title: 'Flavor',
  access: 'public',
  summary: ['id', 'name', 'links', 'description'],
  fields: {
    id: anything().fixed(),
    name: text(255, 1).required().fixed(),
    vcpus: integer(1).required().fixed(),
    ram: integer(1).required().fixed(),
    disk: integer().required().fixed(),
    swap: integer().default(0).fixed(),
    rxtx_factor: anything().default(1).fixed(),
    [EPHEMERAL]: integer().default(0).fixed(),
    [PUBLIC]: flag().default(true).fixed(),
    'OS-FLV-DISABLED:disabled': readOnly(false),
    description: text(65_535).default(null).since(55),
    extra_specs: readOnly({}).since(61),
  },
  filters: {
    minRam: (_context, { ram }, [least]) => ram >= Number(least),
    minDisk: (_context, { disk }, [least]) => disk >= Number(least),
    is_public: ({ caller }, flavor, [value = '']) =>
      !caller.admin || /^none$/i.test(value) || flavor[PUBLIC] === isTrue(value),
  },
  visible: ({ caller }, flavor) => Boolean(flavor[PUBLIC] || flavor._project_ids?.includes(caller.projectId)),
  creating(context, flavor) {
    flavor.id = String(flavor.id ?? novaDialect.newId());
    if (flavors.peek(context, flavor.id)) throw conflict(`Flavor with ID ${flavor.id} already exists.`);
    if (flavors.first(context, { name: flavor.name }))
      throw conflict(`Flavor with name ${flavor.name} already exists.`);
  },
  view: (context, { id, swap }) => ({
    links: linksOf(context, `/flavors/${id}`),
    swap: swap || (context.version < 75 ? '' : 0),
  }),
});

/** Flavors cannot change, so one that is seeded again is made again under the same id. */
export function seedFlavor(context: Context, { extra_specs = {}, ephemeral, ...input }: Json): void {
  const old = flavors.first(context, { name: input.name });
  if (old) flavors.remove(context, old);
  flavors.create(
    context,
    { id: old?.id, [EPHEMERAL]: ephemeral, ...input },
    { extra_specs: map(text()).read(extra_specs) },
  );
}

const accessList = ({ id, _project_ids = [] }: Flavor): Reply =>
  ok({ flavor_access: _project_ids.map((tenant_id) => ({ flavor_id: id, tenant_id })) });

const tenantOf = (context: Context, key: string): string =>
  String(readBody(context, novaDialect, key, { tenant: text().required() }).tenant);

export const flavorRoutes: Route[] = [
  ...mapRoutes(flavors, { field: 'extra_specs', segment: 'os-extra_specs', deletedStatus: 200 }),
  route('GET', '/flavors/:id/os-flavor-access', (context) => {
    const flavor = flavors.own(context);
    if (flavor[PUBLIC]) throw notFound('Access list not available for public flavors.');
    return accessList(flavor);
  }),
  actionRoute(flavors, {
    addTenantAccess(context, flavor) {
      const tenant = tenantOf(context, 'addTenantAccess');
      const held = flavor._project_ids ?? [];
      if (flavor[PUBLIC] && context.version >= 7) throw conflict('Can not add access to a public flavor.');
      if (held.includes(tenant))
        throw conflict(`Flavor access already exists for flavor ${flavor.id} and project ${tenant} combination.`);
      return accessList(flavors.save(context, flavor, { _project_ids: [...held, tenant] }));
    },
    removeTenantAccess(context, flavor) {
      const tenant = tenantOf(context, 'removeTenantAccess');
      if (!flavor._project_ids?.includes(tenant))
        throw notFound(`Flavor access not found for ${flavor.id} / ${tenant} combination.`);
      return accessList(
        flavors.save(context, flavor, { _project_ids: flavor._project_ids.filter((id) => id !== tenant) }),
      );
    },
  }),
];

/** The size of the largest host, which is that of Nova's own fake hypervisor. */
const HOST_SIZE = { vcpus: 1000, ram: 800_000, disk: 600_000 };
export const NO_VALID_HOST = 'No valid host was found. There are not enough hosts available.';

export const fitsHost = ({ vcpus, ram, disk }: Flavor): boolean =>
  vcpus <= HOST_SIZE.vcpus && ram <= HOST_SIZE.ram && disk <= HOST_SIZE.disk;
