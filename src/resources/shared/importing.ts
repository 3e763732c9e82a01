// Small parts of importers.
import type { Document, Importable } from '../../plugin/index.js';

export interface Item extends Document {
  readonly id: string;
}

export function common(type: string, noun: string, { id, name, tags }: Item): Omit<Importable, 'properties'> {
  return { type, noun, physicalId: id, name, tags };
}

/** A list or a map, unless it is empty. */
export const some = <T>(items: T): T | undefined => (Object.keys(items ?? {}).length > 0 ? items : undefined);

export function byOwner<T extends Document>(items: readonly T[], field: string): Map<unknown, T[]> {
  const owned = new Map<unknown, T[]>(items.map((item) => [item[field], []]));
  for (const item of items) owned.get(item[field])?.push(item);
  return owned;
}

/** A cloud that was never given zones has this one, so a template need not name it. */
export const zoneOf = (zone: unknown): unknown => (zone && zone !== 'nova' ? zone : undefined);
