// Reads the members of a query or a body as Heat does, and names the one that is wrong.
import { MAX_TAG_LENGTH, MAX_TAGS } from '../app/index.js';
import { isMap, type Value, type ValueMap } from '../template/index.js';
import { badRequest } from './fault.js';

const MAX_REPEATS = 200;

export class Fields {
  constructor(private readonly members: ValueMap) {}

  static ofQuery(query: URLSearchParams): Fields {
    if (query.size > MAX_REPEATS) throw badRequest(`A query has at most ${MAX_REPEATS} members.`);
    // A client that follows a redirect adds its query again.
    const given = [...new Set(query.keys())].map(
      (name) => [name, [...new Set(query.getAll(name))].filter(Boolean)] as const,
    );
    return new Fields(new Map(given.map(([name, values]) => [name, values.length > 1 ? values : (values[0] ?? null)])));
  }

  get names(): string[] {
    return [...this.members.keys()];
  }

  /** Null counts as absent, here and below. */
  value(name: string): Value | undefined {
    return this.members.get(name) ?? undefined;
  }

  /** The member as `convert` gives it, which is also what it is from now on, so that a large one can be freed. */
  async converted<T extends Value>(name: string, convert: (value: Value) => Promise<T>): Promise<T | undefined> {
    const value = this.value(name);
    if (value === undefined) return undefined;
    const result = await convert(value);
    this.members.set(name, result);
    return result;
  }

  /** Refuses a member that is not one of these. */
  only(names: readonly string[], what: string): void {
    const unknown = this.names.filter((name) => !names.includes(name));
    if (unknown.length > 0) throw badRequest(`Invalid ${what}: ${unknown.join(', ')}. Allowed: ${names.join(', ')}.`);
  }

  text(name: string): string | undefined {
    const value = this.value(name);
    if (value !== undefined && typeof value !== 'string') throw badRequest(`"${name}" must be one string.`);
    return value;
  }

  texts(name: string): string[] {
    const values = [this.value(name) ?? []].flat();
    if (values.some((value) => typeof value !== 'string')) throw badRequest(`"${name}" must be a list of strings.`);
    return values as string[];
  }

  map(name: string): ValueMap | undefined {
    const value = this.value(name);
    if (value !== undefined && !isMap(value)) throw badRequest(`"${name}" must be a map.`);
    return value;
  }

  boolean(name: string): boolean | undefined {
    const value = this.value(name);
    if (value === undefined) return undefined;
    const text = typeof value === 'object' ? '' : String(value).toLowerCase();
    if (text !== 'true' && text !== 'false')
      throw badRequest(`Unrecognized value for "${name}", acceptable values are: true, false.`);
    return text === 'true';
  }

  integer(name: string): number | undefined {
    const value = this.value(name);
    if (value === undefined) return undefined;
    if (typeof value === 'object' || !/^\d{1,9}$/.test(String(value)))
      throw badRequest(`"${name}" must be a whole number from 0 to 999999999.`);
    return Number(value);
  }

  oneOf<T extends string>(name: string, allowed: readonly T[]): T | undefined {
    const value = this.text(name);
    if (value !== undefined && !allowed.includes(value as T))
      throw badRequest(`"${name}" must be one of ${allowed.join(', ')}.`);
    return value as T | undefined;
  }

  /** A list, or text with commas. */
  tags(name: string): string[] | undefined {
    const value = this.value(name);
    if (value === undefined) return undefined;
    const tags = [...new Set(typeof value === 'string' ? value.split(',') : this.texts(name))].filter(Boolean);
    const wrong = tags.find((tag) => tag.length > MAX_TAG_LENGTH || tag.includes(','));
    if (wrong)
      throw badRequest(
        `Invalid tag "${wrong.slice(0, 200)}": a tag has no comma and at most ${MAX_TAG_LENGTH} characters.`,
      );
    if (tags.length > MAX_TAGS) throw badRequest(`"${name}" holds more than ${MAX_TAGS} tags.`);
    return tags;
  }
}
