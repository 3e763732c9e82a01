// The names of files in a bundle: URLs, and paths that are relative to the current folder where they are beneath it.
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const isRemote = (name: string): boolean => /^https?:\/\//i.test(name);

function localName(file: string): string {
  const relative = path.relative('.', file);
  const isOutside = relative.split(path.sep)[0] === '..' || path.isAbsolute(relative);
  return isOutside ? path.resolve(file) : relative;
}

/** The file that `name` means when it is written in `from`; `undefined` where it can mean none. */
export function resolveName(name: string, from = '.'): string | undefined {
  try {
    if (isRemote(name)) return name;
    if (isRemote(from)) {
      const { href } = new URL(name, from);
      return isRemote(href) ? href : undefined;
    }
    return localName(name.startsWith('file:') ? fileURLToPath(name) : path.resolve(path.dirname(from), name));
  } catch {
    return undefined;
  }
}
