// Finds the resources that stay, and that name by its name or id something which the same plan deletes.

import type { Problem } from '../../template/index.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { idsIn } from '../evaluate/holdings.js';
import { nameKey } from '../evaluate/names.js';
import { REFUSED_CHANGE } from '../model/errors.js';
import { isRetained } from '../model/instance.js';
import { mayRemove, type PlacedItem } from './plan-item.js';
import type { Sequence } from './sequence.js';

/** Whether the item's physical id surely stands for nothing afterwards. */
function endsItsId({ item }: PlacedItem, sequence: Sequence): boolean {
  const { instance, certain } = item;
  if (!instance?.physicalId || !certain || !mayRemove(item) || isRetained(instance)) return false;
  // An id that a property gives is another object's, as an attachment's is, or can be given again.
  return !sequence.successorOf(instance) && !idsIn(instance.values).has(instance.physicalId);
}

/** Unlike `get_resource`, a name keeps the id that it first stood for, so it does not follow a replacement. */
export function* strandedResources(
  { catalog }: Evaluator,
  all: readonly PlacedItem[],
  sequence: Sequence,
): Generator<Problem> {
  const ending = all.filter((placed) => endsItsId(placed, sequence));
  const deleted = new Map(ending.map((placed) => [placed.item.instance?.physicalId, placed]));
  for (const { item, path } of deleted.size > 0 ? all : []) {
    if (!item.decision || !item.certain || (item.action !== 'none' && item.action !== 'update')) continue;
    const { type, lookups, names } = item.decision.desired;
    // A local resource has nothing in the cloud that could depend on another object.
    for (const lookup of type.known.handlers.local ? [] : lookups) {
      const needed = deleted.get(names?.[nameKey(lookup)]);
      if (!needed || !lookup.replace || catalog.finders.get(lookup.kind)?.isSource) continue;
      const isReplaced = needed.item.action === 'replace';
      yield {
        severity: 'error',
        ...lookup.place,
        message: `"${path}" stays on "${needed.path}", which this ${isReplaced ? 'replaces' : 'deletes'}.`,
        suggestion: isReplaced
          ? `Refer to "${needed.item.name}" with get_resource, so that "${path}" moves to the new one.`
          : `Change or remove "${path}" too, or give "${needed.path}" the deletion policy Retain first.`,
        code: REFUSED_CHANGE,
      };
    }
  }
}
