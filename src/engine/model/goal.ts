// A goal is what a root stack should be: a template, its files and its parameters, pinned by content.
import type { Keys, TreeRecords } from '../../store/index.js';
import { type Bundle, decodeValue, encodeValue, type ValueMap } from '../../template/index.js';

/** A published template, as it was when the goal was made. Its files are in the goal's bundle. */
export interface PinnedProvider {
  readonly name: string;
  readonly type: string;
  readonly file: string;
  /** For plans, such as `published template "mydb" (private)`. */
  readonly origin: string;
  /** It stands for its type wherever no earlier one in the list does. Otherwise only a `provider` member chooses it. */
  readonly inForce: boolean;
  /** It ships with Convect, and stands where the catalog's type would. */
  readonly isBuiltin?: boolean;
}

/** In a goal's bundle, the names of a published template's files start with this. */
export const PINNED_PREFIX = '(published) ';
export const isPinnedFile = (name: string): boolean => name.startsWith(PINNED_PREFIX);

/** In a goal's bundle, the names of the operator's environments, and of their files, start with this. */
export const OPERATORS_PREFIX = '(global)/';
export const isOperatorsFile = (name: string): boolean => name.startsWith(OPERATORS_PREFIX);

export interface Goal {
  readonly bundle: Bundle;
  /** Given with the request. They win over those of the environments. */
  readonly parameters: ValueMap;
  readonly providers?: readonly PinnedProvider[];
  /** Parameters that the environments give, and that the stack ignores. Only environments that were kept have any. */
  readonly unset?: readonly string[];
  /** The published templates that the user chose with `--use`. */
  readonly use?: readonly string[];
}

export const EMPTY_GOAL: Goal = {
  bundle: {
    template: 'empty',
    environments: [],
    files: new Map([['empty', '{"heat_template_version": "2013-05-23"}']]),
  },
  parameters: new Map(),
};

interface Manifest extends Pick<Goal, 'providers' | 'use' | 'unset'> {
  readonly template: string;
  readonly environments: readonly string[];
  readonly files: readonly [name: string, blob: string][];
  readonly links: readonly [from: string, links: [string, string][]][];
  readonly parameters: string;
}

export interface PackedGoal {
  readonly id: string;
  readonly blobs: ReadonlyMap<string, string>;
}

/** Splits a goal into blobs, so that a file that many goals share is stored once. */
export function packGoal(keys: Keys, { bundle, parameters, providers, use, unset }: Goal): PackedGoal {
  const blobs = new Map<string, string>();
  const add = (text: string): string => {
    const id = keys.fingerprint(text);
    blobs.set(id, text);
    return id;
  };
  const manifest: Manifest = {
    template: bundle.template,
    environments: bundle.environments,
    files: Array.from(bundle.files, ([name, text]) => [name, add(text)]),
    links: Array.from(bundle.links ?? [], ([from, links]) => [from, [...links]]),
    parameters: encodeValue(parameters),
    providers,
    use,
    unset,
  };
  return { id: add(JSON.stringify(manifest)), blobs };
}

/** The blobs that a goal needs besides its own. */
export async function blobsOfGoal({ blobs }: TreeRecords, id: string): Promise<string[]> {
  const { files }: Manifest = JSON.parse(await blobs.read(id));
  return files.map(([, blob]) => blob);
}

export async function readGoal({ blobs }: TreeRecords, id: string): Promise<Goal> {
  const { template, environments, providers, use, unset, ...manifest }: Manifest = JSON.parse(await blobs.read(id));
  const files = new Map<string, string>();
  for (const [name, blob] of manifest.files) files.set(name, await blobs.read(blob));
  const links = new Map(manifest.links.map(([from, names]) => [from, new Map(names)]));
  return {
    bundle: { template, environments, files, links },
    parameters: decodeValue(manifest.parameters) as ValueMap,
    providers,
    use,
    unset,
  };
}
