// What a plan's items say of the future: the fate of each instance, and the keys that each resource ends with.

import { objectKey } from '../../plugin/index.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { allKeys, append, desiredKeys, holdingsOf, type Keys, NO_KEYS } from '../evaluate/holdings.js';
import type { Instance } from '../model/instance.js';
import type { Fate, Prospects } from './clearing.js';
import type { PlacedItem } from './plan-item.js';

export class Outlook implements Prospects {
  private readonly fates = new Map<Instance, Fate>();
  private readonly keys = new Map<PlacedItem, Keys>();
  private readonly byKey = new Map<string, Set<PlacedItem>>();
  private readonly vague = new Set<string>();

  constructor(
    private readonly evaluator: Evaluator,
    all: readonly PlacedItem[],
  ) {
    for (const placed of all) {
      const { instance, subject, decision, certain } = placed.item;
      const keys = decision && subject ? desiredKeys(evaluator, subject, decision.desired) : NO_KEYS;
      this.keys.set(placed, keys);
      for (const key of allKeys(keys)) append(this.byKey, key, placed);
      for (const start of keys.vague) this.vague.add(start);
      // What a deferred part will hold is not known at all.
      if (placed.item.deferred) this.vague.add('');
      const action = decision?.difference.action;
      const kind = !action ? 'removed' : action === 'replace' ? 'replaced' : 'stays';
      if (instance)
        this.fates.set(instance, { kind, certain, keys, update: action === 'update' ? decision : undefined });
    }
  }

  keysOf(placed: PlacedItem): Keys {
    return this.keys.get(placed) ?? NO_KEYS;
  }

  /** The items that end with this key, other than the one that goes on with `asker`. */
  wanting(key: string, asker?: Instance): PlacedItem[] {
    return [...(this.byKey.get(key) ?? [])].filter(({ item }) => item.subject?.id !== asker?.id);
  }

  /** The item that stands for the object of an instance that leaves. */
  successorOf(instance: Instance): PlacedItem | undefined {
    const { identity } = holdingsOf(this.evaluator).keysOf(instance);
    return this.wanting(objectKey(instance.physicalId))[0] ?? (identity ? this.wanting(identity)[0] : undefined);
  }

  async fateOf(instance: Instance): Promise<Fate> {
    let fate = this.fates.get(instance);
    // A nested stack that is retained has no items, and its resources stay as they are.
    fate ??= { kind: 'stays', certain: true, keys: holdingsOf(this.evaluator).keysOf(instance) };
    this.fates.set(instance, fate);
    return fate;
  }

  async mayHave(key: string): Promise<boolean> {
    return this.byKey.has(key) || [...this.vague].some((start) => key.startsWith(start));
  }
}
