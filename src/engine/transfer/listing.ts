// Lists all that an import could take.
import { type Cloud, hasStatus, type Importable, NoSuchRoute } from '../../plugin/index.js';
import type { Catalog } from '../types/catalog.js';
import { idOf } from './import-template.js';

export interface Listing {
  readonly things: Map<string, Importable>;
  /** The kinds of thing that the cloud does not let this user list. */
  readonly forbidden: readonly string[];
}

/** With `types`, the inventories of other types are not read. */
export async function listImportables(
  catalog: Catalog,
  cloud: Cloud,
  claimed: ReadonlySet<string>,
  types?: ReadonlySet<string>,
): Promise<Listing> {
  const forbidden: string[] = [];
  const ofServices = catalog.importers.map(async (importer) =>
    (await cloud.hasService(importer.service)) ? importer.list(cloud, claimed) : [],
  );
  const ofTypes = Array.from(catalog.types.values(), async ({ handlers: { type, inventory, successor } }) => {
    if (!inventory?.importables || successor || types?.has(type) === false) return [];
    if (!(await cloud.hasService(inventory.service))) return [];
    return inventory.importables(cloud, claimed).catch((error) => {
      // Many clouds lack an add-on, or keep a service for users with a role of its own.
      if (types || !(error instanceof NoSuchRoute || hasStatus(error, 403))) throw error;
      if (error.status === 403) forbidden.push(inventory.kind.replaceAll('_', ' '));
      return [];
    });
  });
  const lists = await Promise.all([...ofServices, ...ofTypes]);
  return { things: new Map(lists.flat().map((thing) => [idOf(thing), thing])), forbidden };
}
