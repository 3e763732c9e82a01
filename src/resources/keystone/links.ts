// Role assignments and group memberships. Each is a path that is put, checked and deleted.
import { type Context, type ReadContext, unlessGone } from '../../plugin/index.js';
import { SERVICE } from './api.js';

async function exists({ cloud }: ReadContext<unknown>, path: string): Promise<boolean> {
  return (await unlessGone(cloud.service(SERVICE).request('HEAD', path))) !== undefined;
}

/** Those of the items whose links exist. */
export async function stillLinked<T>(
  context: ReadContext<unknown>,
  items: readonly T[],
  pathOf: (item: T) => string,
): Promise<T[]> {
  const found = await Promise.all(items.map((item) => exists(context, pathOf(item))));
  return items.filter((_item, index) => found[index]);
}

/**
 * Makes the wanted links, and removes the others that this resource made, which `data[key]` remembers. A link that was
 * there before is somebody else's, and is never removed. `adopted` stands in where nothing is remembered.
 */
export async function setLinks(
  context: Context<unknown>,
  key: string,
  wanted: readonly string[],
  adopted: readonly string[] = [],
): Promise<void> {
  const keystone = context.cloud.service(SERVICE);
  const present = new Set(await stillLinked(context, wanted, (path) => path));
  const missing = wanted.filter((path) => !present.has(path));
  const own = [...new Set([...((context.data[key] as string[] | undefined) ?? adopted), ...missing])];
  await context.record({ data: { [key]: own } });
  for (const path of missing) await keystone.put(path);
  const kept = new Set(wanted);
  for (const path of own.filter((each) => !kept.has(each))) await unlessGone(keystone.delete(path));
  await context.record({ data: { [key]: own.filter((path) => kept.has(path)) } });
}
