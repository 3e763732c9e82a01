// Sets and maps that a service changes one member at a time.
import { segment, unlessGone } from '../../plugin/index.js';
import type { RestItem } from './rest-item.js';

export async function syncMembers(
  held: readonly string[],
  wanted: readonly string[],
  change: (member: string, how: 'add' | 'remove') => Promise<unknown>,
): Promise<void> {
  const [has, wants] = [new Set(held), new Set(wanted)];
  for (const member of has) if (!wants.has(member)) await unlessGone(change(member, 'remove'));
  for (const member of wants) if (!has.has(member)) await change(member, 'add');
}

export async function extraSpecs({ service, path }: RestItem, last: string): Promise<Record<string, string>> {
  return (await service.get<{ extra_specs: Record<string, string> }>(`${path}/${last}`)).extra_specs;
}

/** Gives a flavor or a volume type exactly these. `last` ends their path. */
export async function setExtraSpecs(item: RestItem, last: string, extra_specs: Record<string, string>): Promise<void> {
  const path = `${item.path}/${last}`;
  for (const key of Object.keys(await extraSpecs(item, last))) {
    if (!Object.hasOwn(extra_specs, key)) await unlessGone(item.service.delete(`${path}/${segment(key)}`));
  }
  if (Object.keys(extra_specs).length > 0) await item.service.post(path, { extra_specs }, { repeatable: true });
}
