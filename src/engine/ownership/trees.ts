import { LRUCache } from 'lru-cache';
import type { Lease, Store } from '../../store/index.js';
import { footprint } from '../../template/index.js';
import { INSTANCE_BYTES, Tree } from '../model/tree.js';

const CACHED_BYTES = 200_000_000;

interface Kept {
  readonly fence: number;
  readonly tree: Tree;
}

function sizeOf({ tree }: Kept): number {
  let bytes = INSTANCE_BYTES;
  for (const stack of tree.stacks.values()) {
    bytes += INSTANCE_BYTES + (stack.row.nestedGoal?.length ?? 0);
    for (const { values, metadata } of stack.instances())
      bytes += INSTANCE_BYTES + footprint(values) + footprint(metadata);
  }
  return bytes;
}

/** Trees of idle stacks. Only an owner changes a tree, and each owner raises the fence, so the fence says if one is current. */
export class Trees {
  private readonly cache = new LRUCache<string, Kept>({
    maxSize: CACHED_BYTES,
    sizeCalculation: sizeOf,
    ttl: 600_000,
    ttlAutopurge: true,
  });

  constructor(private readonly store: Store) {}

  /** For reading only. */
  async read(rootId: string): Promise<Tree> {
    const records = this.store.tree(rootId);
    const root = await records.root();
    const kept = this.cache.get(rootId);
    if (kept && kept.fence === root?.fence) {
      Object.assign(kept.tree.root.row, await records.stacks.get(rootId));
      return Object.assign(kept.tree, { guests: root.guests });
    }
    const tree = await Tree.load(records);
    tree.guests = root?.guests ?? {};
    if (root?.holder === null) this.cache.set(rootId, { fence: root.fence, tree });
    return tree;
  }

  async take({ rootId, fence }: Lease): Promise<Tree> {
    const kept = this.cache.get(rootId);
    this.cache.delete(rootId);
    return kept?.fence === fence - 1 ? kept.tree : Tree.load(this.store.tree(rootId));
  }

  keep({ rootId, fence }: Lease, tree: Tree): void {
    if (tree.root.size > 0) this.cache.set(rootId, { fence, tree });
  }
}
