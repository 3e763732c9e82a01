// After a signal, only the metadata that depends on what changed is evaluated again. Properties wait for an update.
import { evaluate, hasUnknown, same } from '../template/index.js';
import { readLayout } from './inspect.js';
import type { Instance } from './instance.js';
import { recordedStack } from './recorded.js';
import { InstanceState } from './resource-state.js';
import type { Run } from './run.js';
import type { StackNode } from './tree.js';

async function refreshOne(run: Run, instance: Instance): Promise<void> {
  const { session } = run;
  const layout = await readLayout(session, instance.stack);
  const expression = layout.template.resources.get(instance.name)?.metadata;
  if (!expression) return;
  const metadata = await session.reader.settle((report) =>
    evaluate(expression, recordedStack(session, instance.stack).scope(layout), report),
  );
  if (
    hasUnknown(metadata) ||
    same(metadata, instance.metadata) ||
    !instance.stack.named(instance.name).includes(instance)
  )
    return;
  instance.metadata = metadata;
  run.journal.touch(instance);
  await session.typeOf(instance).handlers.copyMetadata?.(new InstanceState(session, instance));
}

export async function refreshMetadata(run: Run): Promise<void> {
  const changedIn = new Map<StackNode, Set<string>>();
  for (const changed of run.changed) {
    for (let each: Instance | undefined = changed; each; each = each.stack.holder) {
      run.session.views.delete(each);
      changedIn.set(each.stack, (changedIn.get(each.stack) ?? new Set<string>()).add(each.id));
    }
  }
  run.changed.clear();
  for (const [stack, ids] of changedIn) {
    // A wait condition's attributes are those of its handle.
    for (const { id } of stack.instances().filter(({ requires }) => requires.some((each) => ids.has(each))))
      ids.add(id);
    const depends = ({ current, metadata, progress, requires }: Instance): boolean =>
      current && metadata !== null && progress.phase !== 'deleting' && requires.some((id) => ids.has(id));
    for (const instance of stack.instances().filter(depends)) await refreshOne(run, instance);
  }
}
