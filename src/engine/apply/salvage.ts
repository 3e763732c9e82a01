// Deleting a stack in which some records are damaged.

import { readLayout } from '../evaluate/inspect.js';
import { isStoreTrouble } from '../model/errors.js';
import type { Run } from '../run/run.js';

/** An instance whose record is damaged stays in the cloud, unless its template shows that nothing asks for that. */
export async function recoverDeletionPolicies({ tree, evaluator }: Run): Promise<void> {
  for (const instance of tree.instances()) {
    if (!instance.features.isUnreadable || !instance.current) continue;
    const layout = await readLayout(evaluator, instance.stack).catch((error) => {
      if (isStoreTrouble(error)) throw error;
    });
    const definition = layout?.template.resources.get(instance.name);
    const isPlain = definition
      ? !definition.deletionPolicy && !definition.externalId && !definition.lifecycle
      : layout?.goal?.members;
    if (isPlain) instance.placement = {};
  }
}
