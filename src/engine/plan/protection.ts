// The protection that templates give with `lifecycle: {protect: true}`. It is recorded on the instances, so it also
// holds against a request that brings no template, and against a template that has dropped the resource.

import type { Evaluator } from '../evaluate/evaluator.js';
import { pathOf } from '../model/instance.js';
import { MAX_NESTING } from '../model/limits.js';
import { listResources } from '../model/listings.js';
import { Tree } from '../model/tree.js';

/** The protected path that is this one, holds it, or lies within it. */
export function protectorOf(protectedPaths: Iterable<string>, path: string): string | undefined {
  for (const other of protectedPaths)
    if (`${path}/`.startsWith(`${other}/`) || other.startsWith(`${path}/`)) return other;
  return undefined;
}

export function protectedByTemplate(tree: Tree | undefined): Set<string> {
  const paths = new Set<string>();
  for (const instance of tree?.instances() ?? [])
    if (instance.current && instance.features.rules?.protect) paths.add(pathOf(instance).join('/'));
  return paths;
}

export const liftHint = (path: string): string =>
  `To allow it, first apply a template that gives "${path}" "lifecycle: {protect: false}".`;

interface Holder {
  readonly rootId: string;
  readonly name: string;
  readonly path: string;
}

/** Finds the objects that the project's other stacks protect. A stack's records are read only if it has the object. */
export class ProtectionElsewhere {
  private holders: Promise<Map<string, Holder[]>> | undefined;

  constructor(private readonly evaluator: Evaluator) {}

  /** Why the object must stay, if it must. */
  async reasonFor(physicalId: string): Promise<string | undefined> {
    this.holders ??= this.findHolders();
    for (const { rootId, name, path } of (await this.holders).get(physicalId) ?? []) {
      const protector = protectorOf(protectedByTemplate(await Tree.load(this.evaluator.store.tree(rootId))), path);
      if (protector) return `which is protected as "${protector}" in the stack ${name}. ${liftHint(protector)}`;
    }
    return undefined;
  }

  private async findHolders(): Promise<Map<string, Holder[]>> {
    const { store, project, options } = this.evaluator;
    const holders = new Map<string, Holder[]>();
    for (const stack of await project.stacks.list()) {
      if (stack.id === options.tree?.root.row.id) continue;
      for (const { physicalId, path } of await listResources(store, stack, MAX_NESTING))
        if (physicalId)
          holders.set(physicalId, [
            ...(holders.get(physicalId) ?? []),
            { rootId: stack.id, name: stack.name, path: path.join('/') },
          ]);
    }
    return holders;
  }
}
