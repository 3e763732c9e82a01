// After a signal, only the metadata that depends on what changed is evaluated again. Properties wait for an update.

import { evaluate, hasUnknown, same } from '../../template/index.js';
import { readLayout } from '../evaluate/inspect.js';
import { recordedStack } from '../evaluate/recorded.js';
import { InstanceState } from '../evaluate/resource-state.js';
import { isStoreTrouble, messageOf } from '../model/errors.js';
import { type Instance, isRecorded, pathOf, type StackNode } from '../model/instance.js';
import { safeReason } from '../model/secrets.js';
import type { Tree } from '../model/tree.js';
import type { Run } from '../run/run.js';
import { perRun } from '../run/run.js';

const PAUSE_MS = { shortest: 1000, longest: 600_000 };
const GIVE_UP_MS = 24 * 3_600_000;

/** `changed` has those that were signalled since the present attempt began. */
const attemptsIn = perRun(() => ({ nextAt: 0, changed: new Set<Instance>() }));

/** When to try again after a refresh has failed. Each pause is as long as the failure has lasted. */
export function nextRefreshAt({ signalled }: Tree, now: number): number | null {
  let newest = 0;
  for (const { features } of signalled) newest = Math.max(newest, features.signalledAt ?? 0);
  return signalled.size === 0 ? null : now + Math.min(PAUSE_MS.longest, Math.max(PAUSE_MS.shortest, now - newest));
}

/** A signal has changed what the instance's attributes give. The mark is stored with that change. */
export function markChanged(run: Run, instance: Instance): void {
  instance.features.signalledAt = run.clock.now();
  run.tree.signalled.add(instance);
  run.journal.touch(instance);
  attemptsIn(run).changed.add(instance);
  attemptsIn(run).nextAt = 0;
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
  if (hasUnknown(metadata) || !isRecorded(instance)) return;
  const { handlers } = evaluator.typeOf(instance);
  if (!same(metadata, instance.metadata)) {
    instance.metadata = metadata;
    instance.features.isUncopied = handlers.copyMetadata && true;
    run.journal.touch(instance);
  }
  if (!instance.features.isUncopied) return;
  await handlers.copyMetadata?.(new InstanceState(evaluator, instance));
  instance.features.isUncopied = undefined;
  if (isRecorded(instance)) run.journal.touch(instance);
}

/** It may call the cloud, which must not hold up the lease's renewal, so it works in the run's background. */
export function refreshMetadata(run: Run): void {
  const isDue = (): boolean => run.tree.signalled.size > 0 && run.clock.now() >= attemptsIn(run).nextAt;
  if (isDue()) run.inBackground(async () => (isDue() ? attempt(run) : undefined));
}

async function attempt(run: Run): Promise<void> {
  const { tree, journal, clock } = run;
  const attempts = attemptsIn(run);
  const [signalled, isFirst] = [[...tree.signalled], attempts.changed.size > 0];
  attempts.changed.clear();
  let hasFailed = false;
  for (const instance of dependantsOf(run, signalled)) {
    await refreshOne(run, instance).catch((error) => {
      hasFailed = true;
      if (isStoreTrouble(error)) return;
      const cause = safeReason(messageOf(error), run.secretsAround(instance, instance.metadata));
      run.options.onError(new Error(`The metadata of ${pathOf(instance).join('/')} could not be refreshed: ${cause}`));
      const reason = `Its metadata could not be refreshed yet, and will be tried again: ${cause}`;
      if (isFirst && isRecorded(instance)) journal.note(instance, { action: 'SIGNAL', status: 'FAILED', reason });
    });
  }
  for (const instance of signalled) {
    const isOwed = hasFailed && clock.now() - (instance.features.signalledAt ?? 0) < GIVE_UP_MS;
    if (isOwed || attempts.changed.has(instance)) continue;
    tree.signalled.delete(instance);
    instance.features.signalledAt = undefined;
    if (isRecorded(instance)) journal.touch(instance);
  }
  if (hasFailed && attempts.changed.size === 0) attempts.nextAt = nextRefreshAt(tree, clock.now()) ?? 0;
}

function* dependantsOf(run: Run, signalled: readonly Instance[]): Generator<Instance> {
  const byStack = new Map<StackNode, Set<string>>();
  for (const changed of signalled) {
    for (let each: Instance | undefined = changed; each; each = each.stack.parentResource) {
      run.evaluator.views.delete(each);
      byStack.set(each.stack, (byStack.get(each.stack) ?? new Set<string>()).add(each.id));
    }
  }

  for (const [stack, ids] of byStack) {
    // A wait condition's attributes are those of its handle.
    for (const { id } of stack.instances().filter(({ requires }) => requires.some((each) => ids.has(each))))
      ids.add(id);
    const depends = ({ current, metadata, lifecycle, requires }: Instance): boolean =>
      current && metadata !== null && lifecycle.phase !== 'deleting' && requires.some((id) => ids.has(id));
    yield* stack.instances().filter(depends);
  }
}
