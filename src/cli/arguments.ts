// Readers for flags' values.
import { InvalidArgumentError } from 'commander';
import { type Address, parseAddress } from '../api/address.js';

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function collectAssignment(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const split = text.indexOf('=');
  if (split < 1) throw new InvalidArgumentError('It must be NAME=VALUE.');
  return { ...earlier, [text.slice(0, split)]: text.slice(split + 1) };
}

export function collectTag(tag: string, earlier?: string[]): string[] {
  if (!/^[^,]{1,80}$/.test(tag)) throw new InvalidArgumentError('A tag has 1 to 80 characters, and no comma.');
  return collect(tag, earlier);
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(text);
}

export function address(text: string): Address {
  const parsed = parseAddress(text);
  if (!parsed) throw new InvalidArgumentError('It must be HOST:PORT, such as 127.0.0.1:8004.');
  return parsed;
}
