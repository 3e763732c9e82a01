// Finds a resource by the path that a user gives.

import { suggest } from '../../template/index.js';
import { Refusal } from './errors.js';
import { type Instance, pathOf } from './instance.js';
import type { Tree } from './tree.js';

/** The current instance at a path, which must have been made. */
export function requireInstance(tree: Tree, path: string): Instance {
  const made = new Map<string, Instance>();
  for (const each of tree.instances())
    if (each.current && each.lifecycle.phase !== 'planned') made.set(pathOf(each).join('/'), each);
  const instance = made.get(path);
  if (instance) return instance;
  const message = `The stack ${tree.root.row.name} has no resource "${path}". ${suggest(path, made.keys()) ?? ''}`;
  throw new Refusal('not-found', message.trim());
}
