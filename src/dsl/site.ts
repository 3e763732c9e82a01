// Where in a program something was written.
import { dirname, isAbsolute, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Columns are left out, since compiling TypeScript keeps only lines. */
export interface Site {
  readonly file: string;
  readonly line: number;
}

const OWN_FOLDER = dirname(fileURLToPath(import.meta.url)) + sep;
const FRAME = /^ +at (async )?(?:[^(/\n]*\()?(.+):(\d+):\d+\)?$/gm;

/** The innermost frame in the user's own code, or else in a package that it uses. */
export function siteIn(stack = ''): Site | undefined {
  const sites = Array.from(stack.matchAll(FRAME), ([, isAsync, place = '', line]) => ({
    file: place.startsWith('file:') ? fileURLToPath(place) : place,
    line: Number(line),
    isAsync,
  })).filter(({ file }) => isAbsolute(file) && !file.startsWith(OWN_FOLDER) && !file.includes(`${sep}jiti${sep}`));
  // A package that only awaits the error, as a command line's does, has no part in it.
  return sites.find(({ file }) => !file.includes(`${sep}node_modules${sep}`)) ?? sites.find(({ isAsync }) => !isAsync);
}

export const callSite = (): Site | undefined => siteIn(new Error().stack);

/** A fault in a program, and where it is. */
export class ProgramError extends Error {
  constructor(
    message: string,
    readonly site = callSite(),
  ) {
    super(message);
  }
}
