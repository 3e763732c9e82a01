// Adoption is all or nothing: the stack is stored, complete, in one transaction, or nothing is.

import { randomUUID } from 'node:crypto';
import type { Lease, ProjectRecords, RecordOfObject, StackRecord, Store } from '../../store/index.js';
import type { Problem } from '../../template/index.js';
import { Evaluator } from '../evaluate/evaluator.js';
import { Refusal } from '../model/errors.js';
import { packGoal } from '../model/goal.js';
import type { Instance } from '../model/instance.js';
import { pathOf, StackNode } from '../model/instance.js';
import { instanceFromRecord } from '../model/instance-record.js';
import { rootLayout } from '../model/layout.js';
import type { ParsedGoal } from '../model/parsed-goal.js';
import { shownGoal } from '../model/shown.js';
import { Tree } from '../model/tree.js';
import type { Supervisor } from '../ownership/supervisor.js';
import { makePlan } from '../plan/make-plan.js';
import { invalid, Plan } from '../plan/plan.js';
import { judged } from '../plan/policies.js';
import type { Caller } from '../requests/caller.js';
import type { ApplyOptions } from '../requests/goals.js';
import { recordOperation } from '../requests/idle-change.js';
import { checkRoomFor, checkStackName } from '../requests/stack-checks.js';
import { insertStack, newRootStack, requestFor } from '../requests/submit.js';
import type { Catalog } from '../types/catalog.js';
import type { AbandonDocument } from './abandon-document.js';
import { ADOPTED, Adopter } from './adopter.js';
import { PendingAdoption } from './pending-adoption.js';

export interface AdoptRequest {
  readonly name: string;
  readonly parsedGoal: ParsedGoal;
  readonly document: AbandonDocument;
}

export interface Adoption {
  readonly id: string;
  /** What could not be carried over. */
  readonly notices: readonly string[];
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** Those of the project's resources that have one of these ids, and do not merely refer to it with `external_id`. */
export async function managersOf(project: ProjectRecords, ids: Iterable<string>): Promise<RecordOfObject[]> {
  const nowhere = new StackNode({} as StackRecord, undefined);
  const records = await project.recordsOf(new Set(ids));
  return records.filter((record) => !instanceFromRecord(nowhere, record).placement.external);
}

/** The same for two resources that are one object in the cloud. */
function objectOf(catalog: Catalog, type: string, physicalId: string): string {
  const handlers = catalog.types.get(type)?.handlers;
  return `${handlers?.wraps?.type ?? handlers?.successor ?? type} ${physicalId}`;
}

async function checkUnmanaged(catalog: Catalog, project: ProjectRecords, tree: Tree): Promise<void> {
  const objects = new Map<string, Instance>();
  const faults: string[] = [];
  const taken = (instance: Instance, by: string): number =>
    faults.push(`${pathOf(instance).join('/')} cannot be adopted: ${instance.physicalId} is already ${by}.`);

  for (const instance of tree.instances()) {
    const { physicalId, resolvedType, placement } = instance;
    if (!physicalId || placement.external || catalog.types.get(resolvedType)?.handlers.handover?.sharesId) continue;
    const object = objectOf(catalog, resolvedType, physicalId);
    const twin = objects.get(object);
    if (twin) taken(instance, `the resource ${pathOf(twin).join('/')}`);
    else objects.set(object, instance);
  }
  const ids = Array.from(objects.values(), ({ physicalId }) => physicalId ?? '');
  for (const { resolvedType, physicalId, name, stackName } of await managersOf(project, ids)) {
    const instance = objects.get(objectOf(catalog, resolvedType, physicalId));
    if (instance) taken(instance, `the resource "${name}" of the stack ${stackName}`);
  }
  if (faults.length > 0) throw new Refusal('invalid', faults.slice(0, 20).join('\n'));
}

/** Gives each stack the id that it had, if that is free, since templates put stacks' ids into names and metadata. */
function stackIds(store: Store): (earlier?: string) => Promise<string> {
  const used = new Set<string>();
  return async (earlier = '') => {
    const isFree = UUID.test(earlier) && !(await store.allProjects.stacks.get(earlier)) && !used.has(earlier);
    used.add(earlier);
    return isFree ? earlier : randomUUID();
  };
}

export async function adoptStack(
  supervisor: Supervisor,
  caller: Caller,
  { name, parsedGoal, document }: AdoptRequest,
  options: ApplyOptions = {},
): Promise<Adoption> {
  const { store, catalog, clock, guests } = supervisor;
  const { projectId, userId, userName, region, cloud } = caller;
  const { tags = document.tags, timeoutMinutes = null, rollback = false, maxStacks } = options;
  checkStackName(name);
  await checkRoomFor(store.project(projectId), name, maxStacks);
  if (document.projectId && document.projectId !== projectId)
    throw new Refusal('invalid', `The stack is of the project ${document.projectId}, not of ${projectId}.`);

  const stackId = stackIds(store);
  const identity = { id: await stackId(document.id), name, projectId, region };
  const { id } = identity;
  const problems: Problem[] = [];
  const layout = rootLayout(parsedGoal, identity, 'error', (problem) => problems.push(problem));
  const soFar = (more: readonly Problem[] = []): Plan =>
    new Plan({ parsedGoal, root: { layout, items: [] }, problems: [...parsedGoal.problems, ...problems, ...more] });
  if (!layout || !soFar().isValid) throw invalid(soFar());

  const packed = packGoal(store.keys, parsedGoal.goal);
  supervisor.parsedGoals.remember(packed.id, parsedGoal);
  const goal = { goalId: packed.id, ...shownGoal(layout) };
  const stack = { ...newRootStack(id, name, caller, goal, clock.now()), ...ADOPTED, tags, timeoutMinutes, rollback };
  const tree = new Tree({ ...stack, nestedGoal: null });
  const evaluator = new Evaluator({ catalog, services: supervisor, cloud, tree, projectId, region });
  const pending = new PendingAdoption(evaluator.project);
  evaluator.softwareConfigs = pending;
  evaluator.parsedGoals.set(packed.id, parsedGoal);
  evaluator.layouts.set(tree.root, layout);

  const adopter = new Adopter(evaluator, tree, pending, stackId);
  await adopter.adoptStack(tree.root, layout, document.resources);
  if (!soFar(adopter.problems).isValid) throw invalid(soFar(adopter.problems));
  const about = { stack: { name, projectId }, user: { id: userId, name: userName }, cloud };
  const plan = await judged(await makePlan(evaluator, parsedGoal, { identity, missing: 'error' }), catalog, about);
  if (!plan.isValid) throw invalid(plan);

  // The adopter has dropped some of the instances that it touched, so the tree says what is stored.
  pending.instances.clear();
  for (const instance of tree.instances()) pending.touch(instance);
  for (const nested of [...tree.stacks.values()].slice(1)) pending.stacks.push(nested);
  const asked = await requestFor(caller, id);
  await store.withStack(id, async (unfenced) => {
    await insertStack(unfenced, stack, caller.home, maxStacks);
    await checkUnmanaged(catalog, unfenced.project(projectId), tree);
    const transaction = await unfenced.fence((await unfenced.takeLease(supervisor.leaseHolder)) as Lease);
    if (guests) await transaction.setGuests(guests);
    await transaction.blobs.write(packed.blobs);
    await pending.write(transaction, clock.now());
    // Only a stack that is recorded as suspended can be resumed.
    for (const action of document.action === 'SUSPEND' ? ['ADOPT', 'SUSPEND'] : ['ADOPT'])
      await recordOperation(transaction, { action, ...goal, ...asked });
    await transaction.releaseLease();
  });
  return { id, notices: adopter.notices };
}
