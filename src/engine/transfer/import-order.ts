// The order that the types imply among imported resources, for a caller who spreads them over several templates.
import type { Key } from '../../plugin/index.js';
import type { Catalog } from '../types/catalog.js';

export interface Definition {
  readonly type: string;
  readonly properties?: object;
}

/** As `order` sees properties: with text in place of each reference. */
function opaque(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(opaque);
  if (typeof value !== 'object' || value === null) return value;
  if ('get_resource' in value || 'get_attr' in value || 'get_param' in value) return JSON.stringify(value);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, opaque(member)]));
}

/** By name, the resources that each one comes after without referring to them. */
export function impliedOrder(catalog: Catalog, resources: Readonly<Record<string, Definition>>): Map<string, string[]> {
  const seen = new Map(
    Object.entries(resources).map(([name, { type, properties = {} }]) => [
      opaque({ get_resource: name }) as string,
      { name, type, properties: opaque(properties) as Record<string, unknown> },
    ]),
  );
  const sibling = (reference: unknown): ReturnType<typeof seen.get> => seen.get(String(reference));
  const textsOf = (keys: readonly Key[] = []): string[] => keys.flatMap((key) => (key[1] ? key.join(' ') : []));
  const providers = new Map<string, string[]>();
  const awaited = Array.from(seen, ([reference, { name, type, properties }]) => {
    const { provides, after } = catalog.types.get(type)?.handlers.order?.({ properties, reference, sibling }) ?? {};
    for (const key of textsOf(provides)) providers.set(key, [...(providers.get(key) ?? []), name]);
    return [name, textsOf(after)] as const;
  });
  return new Map(awaited.map(([name, keys]) => [name, [...new Set(keys.flatMap((key) => providers.get(key) ?? []))]]));
}
