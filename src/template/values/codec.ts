// The stored form of a value. It is permanent: add to it, but never change what existing text means.
//
// It is JSON, in which {"!float": "1.5"}, {"!integer": "…"}, {"!secret": …} and {"!unknown": true} stand for what JSON
// lacks. A key that starts with "!", "$" or a digit gets a "$" before it, which also stops JavaScript from moving it.
import { jsonString } from './json-text.js';
import { Float, Secret, UNKNOWN, type Value, type ValueMap } from './value.js';

const GUARDED_KEY = /^[!$\d]/;

export function encodeValue(value: Value): string {
  if (typeof value === 'string') return jsonString(value);
  if (typeof value === 'bigint') return `{"!integer":"${value}"}`;
  if (value === UNKNOWN) return '{"!unknown":true}';
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof Float) return `{"!float":"${Object.is(value.value, -0) ? '-0' : value.value}"}`;
  if (value instanceof Secret) return `{"!secret":${encodeValue(value.value)}}`;
  if (Array.isArray(value)) return `[${value.map(encodeValue).join()}]`;
  const members: string[] = [];
  for (const [key, member] of value) members.push(encodeMember(key, member));
  return `{${members.join()}}`;
}

/** One member of a map, as it stands between the commas. */
export const encodeMember = (key: string, member: Value): string =>
  `${jsonString(GUARDED_KEY.test(key) ? `$${key}` : key)}:${encodeValue(member)}`;

function reviveTagged(tag: string, content: unknown): Value {
  if (tag === '!float') return new Float(Number(content));
  if (tag === '!integer') return BigInt(content as string);
  if (tag === '!secret') return new Secret(revive(content));
  if (tag === '!unknown') return UNKNOWN;
  throw new Error(`A stored value has the tag "${tag}", which this version of Convect does not know`);
}

function revive(data: unknown): Value {
  if (typeof data !== 'object' || data === null) return data as Value;
  if (Array.isArray(data)) return data.map(revive);
  const map: ValueMap = new Map();
  for (const key in data) {
    const member = (data as Record<string, unknown>)[key];
    if (key[0] === '!') return reviveTagged(key, member);
    map.set(key[0] === '$' ? key.slice(1) : key, revive(member));
  }
  return map;
}

export const decodeValue = (text: string): Value => revive(JSON.parse(text));
