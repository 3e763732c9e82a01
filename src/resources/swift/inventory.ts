// A project's containers, for look-ups and `import`.
import type { Cloud, Importable, Inventory } from '../../plugin/index.js';
import type { Item } from '../shared/importing.js';
import { containerPath, type Headers, headersOf, KEY_HEADER, SERVICE } from './api.js';

async function listAll(cloud: Cloud): Promise<Item[]> {
  const all: Item[] = [];
  for (;;) {
    const query = { format: 'json', marker: all.at(-1)?.id };
    const page = (await cloud.service(SERVICE).get<{ name: string }[] | undefined>('', { query })) ?? [];
    if (page.length === 0 || page.at(-1)?.name === query.marker) return all;
    // Its counts change by themselves, and would make every plan show an update.
    for (const { name } of page) all.push({ id: name, name });
  }
}

/** Convect and Heat keep guests' signals and metadata in containers that are no resources. */
const STACKS_OWN = /.-.+-[0-9a-f]{12}$/;

function containerOf(name: string, headers: Headers, isClaimed: boolean): Importable {
  const metadata = Object.entries(headers).flatMap(([header, text]) => {
    const [, key] = /^x-container-meta-(.+)/.exec(header) ?? [];
    return key && !KEY_HEADER.test(key) ? [[key, text]] : [];
  });
  const others = Object.keys(headers).filter(
    (header) => KEY_HEADER.test(header) || /versions|history|sync-to/.test(header),
  );
  return {
    type: 'OS::Swift::Container',
    noun: 'container',
    physicalId: name,
    name,
    leftOut:
      !isClaimed && STACKS_OWN.test(name) ? 'Its name is one that stacks make up, so one may be using it.' : undefined,
    notices: others.map((header) => `the template does not set its ${header}, so a copy lacks that.`),
    properties: () => ({
      name,
      'X-Container-Read': headers['x-container-read'],
      'X-Container-Write': headers['x-container-write'],
      'X-Container-Meta': Object.fromEntries(metadata),
    }),
  };
}

export const inventory: Inventory = {
  kind: 'container',
  service: SERVICE,
  list: listAll,
  async importables(cloud, claimed) {
    const found = (await listAll(cloud)).map(async ({ id }) => {
      const headers = await headersOf(cloud, containerPath(id));
      return headers ? [containerOf(id, headers, claimed.has(id))] : [];
    });
    return (await Promise.all(found)).flat();
  },
};
