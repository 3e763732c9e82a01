// Stops managing one resource. Only the records change.

import { Refusal } from '../model/errors.js';
import { pathOf } from '../model/instance.js';
import { requireInstance } from '../model/paths.js';
import { Tree } from '../model/tree.js';
import type { Supervisor } from '../ownership/supervisor.js';
import { removalEffectOf } from '../plan/effects.js';
import { unprotectHint } from '../plan/gate.js';
import { liftHint, protectedByTemplate, protectorOf } from '../plan/protection.js';
import { type Caller, evaluatorFor } from '../requests/caller.js';
import { type IdleStack, RecordChanges, whileUnchanged } from '../requests/idle-change.js';

export interface Forgotten {
  readonly path: string;
  readonly type: string;
  readonly physical_id: string | null;
  /** Its record holds what the cloud cannot give back, such as a generated password. */
  readonly loses_data: boolean;
}

function checkIsUnprotected(tree: Tree, { stack, root }: IdleStack, path: string): void {
  const byCommand = protectorOf(root.protection.resources ?? [], path);
  const protector = byCommand ?? protectorOf(protectedByTemplate(tree), path);
  if (protector === undefined) return;
  const hint = byCommand ? unprotectHint(stack.name, [protector]) : liftHint(protector);
  throw new Refusal('protected', `"${protector}" is protected, and this would forget "${path}". ${hint}`);
}

/** Gives the resource, and all that is nested in it. */
export async function forgetResource(
  supervisor: Supervisor,
  caller: Caller,
  seen: IdleStack,
  path: string,
  { dryRun = false } = {},
): Promise<Forgotten[]> {
  const tree = await Tree.load(supervisor.store.tree(seen.stack.id));
  const { stack, name } = requireInstance(tree, path);
  checkIsUnprotected(tree, seen, path);
  const evaluator = await evaluatorFor(supervisor, caller, seen.stack, { makesNothing: true });
  const time = supervisor.clock.now();
  const changes = new RecordChanges();
  const forgotten: Forgotten[] = [];
  for (const instance of stack.named(name).flatMap((each) => [...tree.within(each)])) {
    const { type, physicalId = null } = instance;
    const loses_data = (await removalEffectOf(evaluator, instance, true))?.impact === 'data';
    forgotten.push({ path: pathOf(instance).join('/'), type, physical_id: physicalId, loses_data });
    changes.removed.push(instance);
    const child = tree.childOf(instance);
    if (!child) continue;
    Object.assign(child.row, { action: 'DELETE', status: 'COMPLETE', reason: 'Forgotten', deletedAt: time });
    changes.stacks.push(child);
  }
  if (!dryRun) await whileUnchanged(supervisor, [seen], (transactionOf) => changes.write(transactionOf(seen), time));
  return forgotten;
}
