import { randomUUID } from 'node:crypto';
import type { Json } from './store.js';

export const hexId = (): string => randomUUID().replaceAll('-', '');
export const isUuid = (text: string): boolean => /^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$/i.test(text);

/** `2024-01-02T03:04:05Z` */
export const isoSeconds = (time = Date.now()): string => `${new Date(time).toISOString().slice(0, 19)}Z`;
/** `2024-01-02T03:04:05.678000` */
export const isoMicroseconds = (time = Date.now()): string => `${new Date(time).toISOString().slice(0, 23)}000`;

export function isJson(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function pick(doc: Json, ...fields: string[]): Json {
  return Object.fromEntries(fields.filter((field) => Object.hasOwn(doc, field)).map((field) => [field, doc[field]]));
}

export function omit<T>(doc: Record<string, T>, ...fields: string[]): Record<string, T> {
  return Object.fromEntries(Object.entries(doc).filter(([field]) => !fields.includes(field)));
}

export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];
