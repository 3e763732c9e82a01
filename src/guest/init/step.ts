// Each section of a config is read into steps. So a mistake anywhere is found before anything changes.
import { isAbsolute, resolve } from 'node:path';
import type { Field } from '../fields.js';

export interface Changes {
  /** The first member of the key is the section; for packages, the second is the manager. */
  add(...key: string[]): void;
  has(...key: string[]): boolean;
}

export type Step = (changes: Changes) => Promise<void>;

/** Reads the address in `source` now, and gives what saves it to a file later. */
export type Downloads = (source: Field, authentication?: Field) => (path: string) => Promise<void>;

export type Section = (section: Field, downloads: Downloads) => Step[];

/** A name that a program will get as an argument, and must not take for an option. */
export function operand(name: string, place: Field): string {
  return /^[^-\p{Cc}]\P{Cc}*$/u.test(name) ? name : place.refuse(`has an invalid name: ${JSON.stringify(name)}`);
}

export function absolutePath(path: string, place: Field): string {
  return isAbsolute(path) ? resolve(path) : place.refuse('must be an absolute path');
}
