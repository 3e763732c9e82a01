// Brings an existing image in line with its properties.
import { type Document, segment, unlessGone } from '../../plugin/index.js';
import { covers } from '../shared/fields.js';
import type { RestItem } from '../shared/rest-item.js';

const pointerTo = (name: string): string => `/${name.replaceAll('~', '~0').replaceAll('/', '~1')}`;

/** Sets the fields that differ, and removes those of `dropped` that the image has. */
export async function patchImage(item: RestItem, fields: Document, dropped: readonly string[]): Promise<void> {
  const image = await item.get();
  const operations = [
    ...Object.entries(fields)
      .filter(([name, value]) => !(Object.hasOwn(image, name) && covers(image[name], value)))
      .map(([name, value]) => ({ op: 'add', path: pointerTo(name), value })),
    ...dropped.filter((name) => Object.hasOwn(image, name)).map((name) => ({ op: 'remove', path: pointerTo(name) })),
  ];
  const headers = { 'content-type': 'application/openstack-images-v2.1-json-patch' };
  if (operations.length > 0) await item.service.patch(item.path, operations, { headers });
}

/** Only a shared image has any. */
export async function membersOf(item: RestItem, image: Document): Promise<string[]> {
  const listed = image.visibility === 'shared' ? await item.service.list(`${item.path}/members`, 'members') : [];
  return listed.map(({ member_id }) => String(member_id));
}

export async function addMembers(item: RestItem, wanted: readonly string[]): Promise<void> {
  if (wanted.length === 0) return;
  const present = new Set(await membersOf(item, await item.get()));
  for (const member of new Set(wanted))
    if (!present.has(member)) await item.service.post(`${item.path}/members`, { member });
}

export async function removeMembersBut(item: RestItem, kept: readonly string[]): Promise<void> {
  const others = (await membersOf(item, await item.get())).filter((member) => !kept.includes(member));
  for (const member of others) await unlessGone(item.service.delete(`${item.path}/members/${segment(member)}`));
}

export async function setActive(item: RestItem, active: boolean): Promise<void> {
  await item.service.post(`${item.path}/actions/${active ? 'reactivate' : 'deactivate'}`, undefined, {
    repeatable: true,
  });
}
