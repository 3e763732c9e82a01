// What keeps a stack from being deleted, besides the protection that commands give.

import { readerIdOf } from '../../plugin/index.js';
import type { ProjectRecords, StackSummary } from '../../store/index.js';
import { Refusal } from '../model/errors.js';
import { pathOf } from '../model/instance.js';
import { Tree } from '../model/tree.js';
import type { Supervisor } from '../ownership/supervisor.js';
import { liftHint, protectedByTemplate, protectorOf } from '../plan/protection.js';
import { idleStack, RecordChanges, whileUnchanged } from './idle-change.js';

const MAX_NAMED = 10;

/** For the end of a test, whose stacks must go whatever their templates say. */
export async function dropTemplateProtection(supervisor: Supervisor, stack: StackSummary): Promise<void> {
  if (protectedByTemplate(await supervisor.trees.read(stack.id)).size === 0) return;
  const seen = await idleStack(supervisor, stack);
  const changes = new RecordChanges();
  for (const instance of (await Tree.load(supervisor.store.tree(stack.id))).instances()) {
    if (!instance.features.rules?.protect) continue;
    instance.features.rules = { ...instance.features.rules, protect: false };
    changes.touch(instance);
  }
  await whileUnchanged(supervisor, [seen], (transactionOf) =>
    changes.write(transactionOf(seen), supervisor.clock.now()),
  );
}

export async function checkIsUnread(project: ProjectRecords, { id, name }: StackSummary): Promise<void> {
  const readers = await project.recordsOf(new Set([readerIdOf(id)]));
  const names = [...new Set(readers.map(({ stackName }) => stackName))].sort().join(', ');
  if (!names) return;
  const advice = 'Delete those stacks first, or take the look-ups out of them.';
  throw new Refusal('protected', `The outputs of the stack ${name} are still read by: ${names}. ${advice}`);
}

export async function checkIsNotNeeded({ store, trees }: Supervisor, stack: StackSummary): Promise<void> {
  const { id, name, projectId } = stack;
  await checkIsUnread(store.project(projectId), stack);

  const tree = await trees.read(id);
  const paths = protectedByTemplate(tree);
  const atRisk = new Set<string>();
  for (const instance of paths.size > 0 ? tree.instances() : []) {
    const protector = instance.lifecycle.phase === 'live' && protectorOf(paths, pathOf(instance).join('/'));
    if (protector && atRisk.add(protector).size === MAX_NAMED) break;
  }
  const [first] = atRisk;
  if (first === undefined) return;
  const risk = `Deleting the stack ${name} would delete what is protected in it: ${[...atRisk].join(', ')}.`;
  throw new Refusal('protected', `${risk} ${liftHint(first)}`);
}
