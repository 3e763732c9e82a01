import { LRUCache } from 'lru-cache';
import { type Cloud, type Document, unlessGone } from '../../../plugin/index.js';

const recentReads = new WeakMap<Cloud, LRUCache<string, Promise<unknown>>>();

/** The members of a group all ask the same questions. */
export function shared<T>(cloud: Cloud, question: string, ask: () => Promise<T>): Promise<T> {
  const cache = recentReads.get(cloud) ?? new LRUCache({ max: 200, ttl: 2000 });
  recentReads.set(cloud, cache);
  if (!cache.has(question)) cache.set(question, ask());
  return (cache.get(question) ?? ask()) as Promise<T>;
}

export function read<T = Document>(cloud: Cloud, service: string, path: string): Promise<T | undefined> {
  return shared(cloud, service + path, () => unlessGone(cloud.service(service).get<T>(path)));
}
