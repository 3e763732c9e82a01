// What a new goal takes over from the stack's present one.

import type { Bundle } from '../../template/index.js';
import { isOperatorsFile } from './goal.js';
import type { ParsedGoal } from './parsed-goal.js';

export interface Inheritance {
  /** The names of parameters that the stack is to forget. */
  readonly unset: readonly string[];
  /** The new goal's environments are the earlier goal's. */
  readonly keepsEnvironments: boolean;
}

/** What a goal has from the state, and not from the request. */
export interface Kept {
  readonly parameters: readonly string[];
  readonly environments: readonly string[];
}

/** The files that `starts` lead to, by the names that each one's text uses. */
function filesReachedFrom({ files, links }: Bundle, starts: readonly string[]): Set<string> {
  const reached = new Set(starts);
  // A set's loop also visits what is added meanwhile.
  for (const file of reached) {
    const text = files.get(file) ?? '';
    for (const linked of links?.get(file)?.values() ?? []) reached.add(linked);
    for (const name of files.keys()) if (text.includes(name)) reached.add(name);
  }
  return reached;
}

/** `own` with the `added` members of `earlier`. It keeps the earlier order, so an unchanged goal keeps its fingerprint. */
function joined<T>(own: ReadonlyMap<string, T>, earlier: ReadonlyMap<string, T>, added: Set<string>): Map<string, T> {
  return new Map([...[...earlier].filter(([file]) => own.has(file) || added.has(file)), ...own]);
}

/** For a bundle with no environment of the user's: adds the earlier ones word for word, with the files that they name. */
export function withEarlierEnvironments(bundle: Bundle, earlier: Bundle): Bundle {
  const kept = earlier.environments.filter((file) => !isOperatorsFile(file));
  if (kept.length === 0) return bundle;
  const added = new Set([...filesReachedFrom(earlier, kept)].filter((file) => !bundle.files.has(file)));
  const links = new Map([...(earlier.links ?? [])].filter(([file]) => added.has(file) || bundle.links?.has(file)));
  return {
    template: bundle.template,
    environments: [...bundle.environments, ...kept],
    files: joined(bundle.files, earlier.files, added),
    links: joined(bundle.links ?? new Map(), links, added),
  };
}

/**
 * Gives `next` the parameters that stay. A value that was given by name stays until something gives another. A value
 * from an environment stays only as long as that environment does.
 */
export function inherit(next: ParsedGoal, earlier: ParsedGoal, { unset, keepsEnvironments }: Inheritance): Kept {
  const { goal } = next;
  const environments = keepsEnvironments ? goal.bundle.environments.filter((file) => !isOperatorsFile(file)) : [];
  const isDeclared = (name: string): boolean => next.root?.template.parameters.has(name) ?? false;
  const fileOf = (name: string): string | undefined =>
    next.root?.environment.parameters.has(name) ? next.root.environment.placeOf(name)?.file : undefined;
  const isFromKept = (name: string): boolean => environments.includes(fileOf(name) ?? '');

  const ignored = [...(next.root?.environment.parameters.keys() ?? [])].filter(
    (name) => isFromKept(name) && (!isDeclared(name) || unset.includes(name) || earlier.goal.unset?.includes(name)),
  );
  const byName = [...earlier.goal.parameters].filter(
    ([name]) => isDeclared(name) && !unset.includes(name) && (fileOf(name) === undefined || isFromKept(name)),
  );
  next.goal = {
    ...goal,
    parameters: new Map([...byName, ...goal.parameters]),
    unset: ignored.length > 0 ? ignored : undefined,
  };

  const isKept = (name: string): boolean =>
    !goal.parameters.has(name) && (next.goal.parameters.has(name) || isFromKept(name));
  return { parameters: [...next.givenParameters.keys()].filter(isKept), environments };
}
