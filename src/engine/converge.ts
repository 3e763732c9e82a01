// The one reconciler: makes a stack's recorded resources match its goal. What that leaves over is deleted later, once
// everything in the tree that used it has moved on.
import { applyResource, requirementsOf } from './apply-resource.js';
import { removalFault } from './decide.js';
import { faultsAsErrors } from './faults.js';
import { newInstance, pathOf } from './instance.js';
import type { Layout } from './layout.js';
import { graphOf, isComposite, type Outline, outlineOf } from './outline.js';
import { recordedStack } from './recorded.js';
import { retire } from './remove.js';
import type { Run } from './run.js';
import type { StackNode } from './tree.js';

function retireRemoved(run: Run, stack: StackNode, layout: Layout, outline: Outline): void {
  const removed = stack.instances().filter(({ name, current }) => current && !outline.has(name));
  for (const instance of removed) {
    run.checkApproved(instance, 'delete');
    const fault = removalFault(
      run.tree,
      layout,
      instance.progress.phase === 'live' ? run.options.protectedPaths : [],
      instance,
    );
    if (fault) throw new Error(`${pathOf(instance).join('/')} ${fault}`);
  }
  for (const instance of removed) retire(run, instance);
}

/** So that a listing shows the resources that have not been reached yet. */
function announceAdded(run: Run, stack: StackNode, outline: Outline): void {
  const added = [...outline.values()].filter(({ definition }) => stack.named(definition.name).length === 0);
  for (const { definition, type } of added) {
    stack.add(newInstance(stack, definition.name, definition.type, type?.known.handlers.type ?? definition.type));
  }
  for (const entry of added) {
    for (const instance of stack.named(entry.definition.name)) {
      instance.requires = requirementsOf(stack, entry);
      run.journal.touchWhenIdle(instance);
    }
  }
}

/** With `isPartial`, resources that the layout lacks are left alone. */
export async function converge(run: Run, stack: StackNode, layout: Layout, { isPartial = false } = {}): Promise<void> {
  const { session } = run;
  const outline = await faultsAsErrors(layout, (report) => outlineOf(session.catalog, layout, session.pacer, report));
  if (!isPartial) {
    run.resourceCount += outline.size;
    if (run.resourceCount > session.maxResources)
      throw new Error(`The stack holds more resources than the limit of ${session.maxResources}.`);
    retireRemoved(run, stack, layout, outline);
  }
  announceAdded(run, stack, outline);

  const scope = recordedStack(session, stack).scope(layout);
  const applying = {
    run,
    session,
    layout,
    scope,
    stack,
    snapshots: run.snapshots,
    refresh: run.options.request.refresh,
    protectedPaths: run.options.protectedPaths,
  };
  await graphOf(outline).walk((entry) => applyResource(applying, entry), run.control(isComposite));
}
