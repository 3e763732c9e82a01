// The one reconciler: makes a stack's recorded resources match its goal. What that leaves over is deleted later, once
// everything in the tree that used it has moved on.

import type { Entry, Outline } from '../evaluate/entry.js';
import { graphOf, isComposite, outlineOf } from '../evaluate/outline.js';
import { recordedStack } from '../evaluate/recorded.js';
import { faultsAsErrors } from '../model/faults.js';
import type { StackNode } from '../model/instance.js';
import { newInstance, pathOf } from '../model/instance.js';
import type { Layout } from '../model/layout.js';
import { movedFault } from '../plan/decide.js';
import { refreshOf } from '../plan/drift.js';
import { requirementsOf } from '../plan/on-record.js';
import { rulesOf } from '../plan/rules.js';
import type { Run } from '../run/run.js';
import { perRun } from '../run/run.js';
import { applyResource } from './apply-resource.js';
import type { Applying } from './applying.js';
import { repeatOf } from './freshen.js';
import { checkGoal, passOver, upToDateInstances } from './pass-over.js';
import { retire } from './remove.js';
import { restoringIn } from './snapshots.js';

/** The resources that the run has met so far, in all the tree's stacks. */
const counterOf = perRun(() => ({ resources: 0 }));

function count(run: Run, resources: number): void {
  const { maxResources } = run.evaluator;
  const counter = counterOf(run);
  if (!repeatOf(run).isRepeating) counter.resources += resources;
  if (counter.resources > maxResources)
    throw new Error(`The stack holds more resources than the limit of ${maxResources}.`);
}

const refreshIn = perRun(({ options }) => refreshOf(options.request));

function retireRemoved(run: Run, stack: StackNode, layout: Layout, outline: Outline): void {
  const removed = stack.instances().filter(({ name, current }) => current && !outline.has(name));
  for (const instance of removed) {
    run.gate.checkAhead(instance, 'delete');
    const fault = movedFault(run.tree, layout, instance);
    if (fault) throw new Error(`${pathOf(instance).join('/')} ${fault}`);
  }
  for (const instance of removed) retire(run, instance);
}

/** Gives each new resource an instance at once, so that a listing shows those that have not been reached yet. */
async function announceAdded(run: Run, stack: StackNode, outline: Outline): Promise<void> {
  const { slicer } = run.evaluator;
  const added = [...outline.values()].filter(({ definition }) => stack.named(definition.name).length === 0);
  await slicer.forEach(added, ({ definition, type }) =>
    stack.add(newInstance(stack, definition, type?.known.handlers.type ?? definition.type, run.clock.now())),
  );
  await slicer.forEach(added, (entry) => {
    for (const instance of stack.named(entry.definition.name)) {
      instance.requires = requirementsOf(stack, entry);
      run.journal.touchWhenIdle(instance);
    }
  });
}

function reach(applying: Applying, entry: Entry): Promise<void> {
  const upToDate = upToDateInstances(applying, entry);
  if (!upToDate) return applyResource(applying, entry);
  count(applying.run, upToDate.length - 1);
  return passOver(applying.run, upToDate);
}

/** With `isPartial`, resources that the layout lacks are left alone. */
export async function converge(run: Run, stack: StackNode, layout: Layout, { isPartial = false } = {}): Promise<void> {
  const { evaluator } = run;
  const outline = await faultsAsErrors(layout, (report) =>
    outlineOf(evaluator.catalog, layout, evaluator.slicer, report),
  );
  for (const [name, entry] of outline)
    if (entry.definition.lifecycle)
      run.gate.heed(
        [...stack.path, name].join('/'),
        rulesOf(layout, entry, () => {}),
      );
  if (!isPartial) {
    count(run, outline.size);
    retireRemoved(run, stack, layout, outline);
  }
  await announceAdded(run, stack, outline);
  await checkGoal(run, stack, layout);

  const scope = recordedStack(evaluator, stack).scope(layout);
  const restoring = await restoringIn(run);
  const applying = { run, evaluator, layout, scope, stack, restoring, refresh: refreshIn(run), converge };
  const graph = await graphOf(outline, evaluator.slicer);
  await graph.walk((entry) => reach(applying, entry), run.control(isComposite));
}
