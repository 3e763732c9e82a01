// After a signal, only the metadata that depends on what changed is evaluated again. Properties wait for an update.

import { evaluate, hasUnknown, same } from '../../template/index.js';
import { readLayout } from '../evaluate/inspect.js';
import { recordedStack } from '../evaluate/recorded.js';
import { InstanceState } from '../evaluate/resource-state.js';
import type { Instance, StackNode } from '../model/instance.js';
import type { Run } from './run.js';
import { perRun } from './run.js';

/** The instances whose dependants' metadata is still to be refreshed. */
const changedIn = perRun(() => new Set<Instance>());

/** A signal has changed what the instance's attributes give. */
export function markChanged(run: Run, instance: Instance): void {
  changedIn(run).add(instance);
  run.evaluator.views.delete(instance);
  run.news.emit(instance.id);
}

async function refreshOne(run: Run, instance: Instance): Promise<void> {
  const { evaluator } = run;
  const layout = await readLayout(evaluator, instance.stack);
  const expression = layout.template.resources.get(instance.name)?.metadata;
  if (!expression) return;
  const metadata = await evaluator.fetcher.settle((report) =>
    evaluate(expression, recordedStack(evaluator, instance.stack).scope(layout), report),
  );
  if (
    hasUnknown(metadata) ||
    same(metadata, instance.metadata) ||
    !instance.stack.named(instance.name).includes(instance)
  )
    return;
  instance.metadata = metadata;
  run.journal.touch(instance);
  await evaluator.typeOf(instance).handlers.copyMetadata?.(new InstanceState(evaluator, instance));
}

/** It may call the cloud, which must not hold up the lease's renewal, so it works in the run's background. */
export function refreshMetadata(run: Run): void {
  if (changedIn(run).size > 0) run.inBackground(() => refreshDependants(run));
}

async function refreshDependants(run: Run): Promise<void> {
  const byStack = new Map<StackNode, Set<string>>();
  for (const changed of changedIn(run)) {
    for (let each: Instance | undefined = changed; each; each = each.stack.parentResource) {
      run.evaluator.views.delete(each);
      byStack.set(each.stack, (byStack.get(each.stack) ?? new Set<string>()).add(each.id));
    }
  }
  changedIn(run).clear();

  for (const [stack, ids] of byStack) {
    // A wait condition's attributes are those of its handle.
    for (const { id } of stack.instances().filter(({ requires }) => requires.some((each) => ids.has(each))))
      ids.add(id);
    const depends = ({ current, metadata, lifecycle, requires }: Instance): boolean =>
      current && metadata !== null && lifecycle.phase !== 'deleting' && requires.some((id) => ids.has(id));
    for (const instance of stack.instances().filter(depends)) await refreshOne(run, instance);
  }
}
