// What Neutron's types share, on top of the REST helper: `value_specs`, `tags` and agents.

import { isDeepStrictEqual } from 'node:util';
import {
  type CheckContext,
  type Context,
  type Document,
  hasStatus,
  isUnknown,
  type Props,
  prop,
  type ReadContext,
  segment,
  type Usage,
} from '../../plugin/index.js';
import { covers } from '../shared/fields.js';
import { driftedFields, sameSet } from '../shared/observed.js';
import type { RestItem } from '../shared/rest-item.js';
import { type RestType, restResource } from '../shared/rest-resource.js';
import { doubtOfAbsence } from './other-projects.js';

export const RBAC_POLICY = 'OS::Neutron::RBACPolicy';

export const name = prop.string('Display name.').updatable();
export const description = prop.string('What it is for.').updatable();
export const tenantId = prop.string('The project that owns it. Only an administrator may name another.');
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

/** Only plain values are compared, since Neutron reshapes the rest in ways that depend on its extensions. */
function driftedSpecs(document: Document, specs: Document = {}): Document {
  const text = (value: unknown): string => String(value ?? '').toLowerCase();
  const differing = Object.entries(specs).filter(
    ([key, value]) => key in document && typeof value !== 'object' && text(document[key]) !== text(value),
  );
  if (differing.length === 0) return {};
  return { value_specs: { ...specs, ...Object.fromEntries(differing.map(([key]) => [key, document[key]])) } };
}

const SHARING = { shared: 'access_as_shared', router_external: 'access_as_external' };

/** An item shows as shared or external when an RBAC policy makes it so, and a repair would delete that policy. */
async function sharedByResources(context: ReadContext<unknown>, found: Document): Promise<string[]> {
  const suspects = Object.entries(SHARING).filter(([property]) => found[property] === true);
  if (suspects.length === 0) return [];
  const query = { object_id: context.physicalId };
  const policies = await context.cloud.service('network').list('/rbac-policies', 'rbac_policies', { query });
  const recorded = await context.recordedIds(RBAC_POLICY);
  const isManaged = (action: string): boolean =>
    policies.every(
      (policy) => policy.action !== action || recorded.has(String(policy.id)) || policy.target_tenant !== '*',
    );
  return suspects.filter(([, action]) => isManaged(action)).map(([property]) => property);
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

export function refuseNewHints({
  properties,
  previous,
  report,
}: CheckContext<{ availability_zone_hints: unknown[] | undefined }>): void {
  const hints = properties.availability_zone_hints ?? [];
  if (
    previous &&
    !isUnknown(hints) &&
    !hints.some(isUnknown) &&
    !sameSet(hints, previous.availability_zone_hints ?? [])
  )
    report.refuse(
      'availability_zone_hints',
      'Neutron takes these only in a create.',
      'Rename the resource to replace it.',
    );
}

/** The usage of a type that takes one of a quota, unless it is made for another project. */
export function oneOf(quota: string): (properties: { readonly [name: string]: unknown }) => Usage {
  return ({ tenant_id }) => (tenant_id ? {} : { [quota]: 1 });
}

export function neutronResource<S extends Props>(declared: RestType<S>): ReturnType<typeof restResource<S>> {
  const base = restResource<S>({
    ...declared,
    unsent: [...(declared.unsent ?? []), 'value_specs'],
    setters: { ...declared.setters, ...('tags' in declared.properties && { tags: setTags }) } as RestType<S>['setters'],
    async drift(found, context, document) {
      const managed = await sharedByResources(context, found);
      const specs = context.properties.value_specs as Document | undefined;
      const props = declared.properties;
      // A spec outranks the property for the same field.
      const own = Object.entries(found).filter(
        ([name]) => !Object.hasOwn(specs ?? {}, props[name]?.schema.sentAs ?? name),
      );
      const all = {
        ...Object.fromEntries(own.filter(([name]) => !managed.includes(name))),
        ...driftedFields(props, context.properties, document, (name) => name === 'tags'),
        ...(props.value_specs?.schema.updatable && driftedSpecs(document, specs)),
      };
      return declared.drift?.(all, context, document) ?? all;
    },
    async adjust(fields, context, update) {
      const own = (await declared.adjust?.(fields, context, update)) ?? fields;
      const specs = context.properties.value_specs as Document | undefined;
      if (!update) return { ...own, ...specs };
      if (!update.changed.has('value_specs'))
        return Object.fromEntries(
          Object.entries(own).filter(([field, value]) => value !== undefined && !Object.hasOwn(specs ?? {}, field)),
        );
      return { ...own, ...changedSpecs(update.current, update.previous.value_specs as Document | undefined, specs) };
    },
  });
  async function proven<T>(context: ReadContext<Document>, found: T): Promise<T> {
    const doubt = found ? undefined : await doubtOfAbsence(context);
    if (doubt) throw doubt;
    return found;
  }
  return {
    ...base,
    read: async (context) => proven(context, await base.read(context)),
    observe: async (context) => proven(context, await base.observe(context)),
    async delete(context) {
      const doubt = context.physicalId !== undefined && (await doubtOfAbsence(context));
      if (doubt && !(await base.read(context))) throw doubt;
      await base.delete(context);
    },
  };
}
