// What Neutron's types share, on top of the REST helper: `value_specs`, `tags` and agents.
import { isDeepStrictEqual } from 'node:util';
import { type Context, type Document, hasStatus, type Props, prop, segment } from '../../plugin/index.js';
import { covers } from '../shared/fields.js';
import type { RestItem } from '../shared/rest-item.js';
import { type RestType, restResource } from '../shared/rest-resource.js';

export const tags = prop.list('Tags.', prop.string('A tag.')).updatable();
export const valueSpecs = prop.map('More fields for the request, such as those of extensions.').default({});

const PROFILE = 'binding:profile';

/** Changes the template's keys and keeps those that the cloud filled in, such as `pci_slot`. */
function mergedProfile(current: unknown, previous: unknown, next: unknown): Document {
  const others = Object.entries(current ?? {}).filter(([key]) => !Object.hasOwn(previous ?? {}, key));
  const all = Object.entries({ ...Object.fromEntries(others), ...(next as Document) });
  return Object.fromEntries(all.filter(([, value]) => value !== null));
}

/** The specs to send in an update. The rest are left out, since many can be set only once. */
export function changedSpecs(current: Document, previous: Document = {}, next: Document = {}): Document {
  const differs = ([key, value]: [string, unknown]): boolean =>
    !isDeepStrictEqual(value, previous[key]) || (key in current && !covers(current[key], value));
  const changed = Object.fromEntries(Object.entries(next).filter(differs));
  if (PROFILE in changed) changed[PROFILE] = mergedProfile(current[PROFILE], previous[PROFILE], next[PROFILE]);
  return changed;
}

async function setTags({ properties }: Context<Document>, item: RestItem): Promise<void> {
  await item.service.put(`${item.path}/tags`, { tags: [...new Set((properties.tags ?? []) as string[])] });
}

/** Puts a network on exactly these DHCP agents, or a router on exactly these L3 agents. */
export async function setAgents(item: RestItem, kind: 'dhcp' | 'l3', wanted: readonly unknown[] = []): Promise<void> {
  const noun = kind === 'dhcp' ? 'network' : 'router';
  const hosting = (await item.service.list(`${item.path}/${kind}-agents`, 'agents')).map(({ id }) => id);
  const pathOf = (agent: unknown): string => `/agents/${segment(String(agent))}/${kind}-${noun}s`;
  for (const agent of hosting.filter((id) => !wanted.includes(id))) {
    await item.service.delete(`${pathOf(agent)}/${segment(item.id)}`).catch((error) => {
      if (!hasStatus(error, 404, 409)) throw error;
    });
  }
  for (const agent of wanted.filter((id) => !hosting.includes(id))) {
    await item.service.post(pathOf(agent), { [`${noun}_id`]: item.id }).catch((error) => {
      // Neutron's own scheduler may have got there first.
      if (!(kind === 'dhcp' && hasStatus(error, 409))) throw error;
    });
  }
}

export function neutronResource<S extends Props>(declared: RestType<S>): ReturnType<typeof restResource<S>> {
  return restResource<S>({
    ...declared,
    unsent: [...(declared.unsent ?? []), 'value_specs'],
    setters: { ...declared.setters, ...('tags' in declared.properties && { tags: setTags }) } as RestType<S>['setters'],
    async adjust(fields, context, update) {
      const own = (await declared.adjust?.(fields, context, update)) ?? fields;
      const specs = context.properties.value_specs as Document | undefined;
      if (!update) return { ...own, ...specs };
      if (!update.changed.has('value_specs')) return own;
      return { ...own, ...changedSpecs(update.current, update.previous.value_specs as Document | undefined, specs) };
    },
  });
}
