// Links the files that a user has chosen in a browser. It reads no file but those that it is given.
import { posix } from 'node:path';
import { Refusal } from '../../engine/index.js';
import { gather, type Source } from '../../loader/gather.js';
import { bundleOf, inputOf, isProgram, type StackInput } from '../../loader/input.js';
import type { Bundle } from '../../template/index.js';

/** A browser does not tell the folders of `loose` files, so each of those may stand for one path that ends in its name. */
function amongOwnFiles(bundle: Bundle, loose: readonly string[], used: Set<string>): Source {
  const standsFor = new Map<string, string>();
  function claim(file: string, path: string): string {
    const other = standsFor.get(file) ?? path;
    if (other !== path)
      throw new Refusal('invalid', `The file ${file} could be ${other} or ${path}. Choose their folder instead.`);
    standsFor.set(file, path);
    return file;
  }
  function meaningOf(name: string, from: string): string {
    const linked = bundle.links?.get(from)?.get(name);
    // Files that come with their links, as a published template's do, go by their own names where they have no link.
    if (linked !== undefined || URL.canParse(name) || bundle.links?.size) return linked ?? name;
    const path = posix.join(posix.dirname(standsFor.get(from) ?? from), name);
    const last = posix.basename(name);
    return loose.includes(last) && (path === last || !bundle.files.has(path)) ? claim(last, path) : path;
  }
  return {
    resolve({ name }, from) {
      const file = meaningOf(name, from);
      used.add(file);
      return file;
    },
    read: () => Promise.reject(new Error('it was not among the files')),
  };
}

/** The input with links between its files, and without the files that nothing uses. */
export async function linked(input: StackInput, loose: readonly string[] = []): Promise<StackInput> {
  if (isProgram(input.template))
    throw new Refusal('not-supported', `${input.template} is a program. "convect synth" makes a template of it.`);
  const given = bundleOf(input);
  const used = new Set([given.template, ...given.environments]);
  const bundle = await gather(given, amongOwnFiles(given, loose, used), () => {});
  return inputOf({ ...bundle, files: new Map([...bundle.files].filter(([name]) => used.has(name))) });
}
