// Pieces of Heat's documents that several routes share.
import type { OutputView } from '../../app/index.js';
import { outputError } from './wording.js';

export const STACK = '/stacks/:name/:id';

/** Heat gives times to the second. */
export const heatTime = (time: number | null): string | null =>
  time === null ? null : `${new Date(time).toISOString().slice(0, 19)}Z`;

export const link = (rel: string, href: string): { href: string; rel: string } => ({ href, rel });

export const resourceUrl = (stackUrl: string, name: string): string =>
  `${stackUrl}/resources/${encodeURIComponent(name)}`;

export function outputDocument(output: OutputView, withValue = true): object {
  const { key, description, value } = output;
  const about = { output_key: key, description: description ?? 'No description given' };
  return withValue ? { ...about, output_value: value, output_error: outputError(output) } : about;
}

/** Splits filters such as `CREATE_FAILED` or `FAILED` into actions and statuses. */
export function splitStatuses(
  given: readonly string[],
  actions: readonly string[],
): { action: string[]; status: string[] } {
  const parts = given.map((text) => /^(?:(.+)_)?(COMPLETE|FAILED|IN_PROGRESS)$/.exec(text) ?? [text, undefined, text]);
  return {
    action: [...actions, ...parts.flatMap(([, action]) => action ?? [])],
    status: parts.map(([, , status]) => status ?? ''),
  };
}
