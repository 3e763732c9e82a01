// Adoption is all or nothing: the stack is stored, complete, in one transaction, or nothing is.
import { randomUUID } from 'node:crypto';
import {
  type Database,
  finishOperation,
  getOperation,
  getStack,
  type HolderRow,
  holdersOf,
  type NewOperation,
  type OperationRow,
  packTags,
  type StackRow,
  type Store,
  startOperation,
  writeBlobs,
} from '../store/index.js';
import type { Problem } from '../template/index.js';
import { ADOPTED, Adopter } from './adopter.js';
import { Belongings } from './belongings.js';
import type { Catalog } from './catalog.js';
import { type ApplyOptions, type Caller, type Engine, invalid } from './engine.js';
import { Refusal } from './errors.js';
import { packGoal } from './goal.js';
import type { HandedStack } from './handed.js';
import { writeRecords } from './idle-change.js';
import { type Instance, instanceFromRow, pathOf } from './instance.js';
import { rootLayout } from './layout.js';
import { makePlan, Plan } from './plan.js';
import { judged } from './policies.js';
import type { Program } from './program.js';
import { sealRequest } from './request.js';
import { Session } from './session.js';
import { shownGoal } from './shown.js';
import { checkStackName } from './stack-checks.js';
import { StackNode, Tree } from './tree.js';

export interface AdoptRequest {
  readonly name: string;
  readonly program: Program;
  readonly handed: HandedStack;
}

export interface Adoption {
  readonly id: string;
  /** What could not be carried over. */
  readonly notices: readonly string[];
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** Those of the project's resources that have one of these ids, and do not merely refer to it with `external_id`. */
export async function managersOf(
  store: Store,
  db: Database,
  projectId: string,
  ids: Iterable<string>,
): Promise<HolderRow[]> {
  const nowhere = new StackNode({} as StackRow, undefined);
  const holders = await holdersOf(db, projectId, new Set(ids));
  return holders.filter((row) => !instanceFromRow(store, nowhere, row).progress.external);
}

/** The same for two resources that are one thing in the cloud. */
function thingOf(catalog: Catalog, type: string, physicalId: string): string {
  const handlers = catalog.types.get(type)?.handlers;
  return `${handlers?.wraps?.type ?? handlers?.successor ?? type} ${physicalId}`;
}

async function checkUnmanaged({ store, catalog }: Engine['host'], db: Database, tree: Tree): Promise<void> {
  const things = new Map<string, Instance>();
  const faults: string[] = [];
  const taken = (instance: Instance, by: string): number =>
    faults.push(`${pathOf(instance).join('/')} cannot be adopted: ${instance.physicalId} is already ${by}.`);
  for (const instance of tree.instances()) {
    const { physicalId, resolvedType, progress } = instance;
    if (!physicalId || progress.external || catalog.types.get(resolvedType)?.handlers.handover?.sharesId) continue;
    const thing = thingOf(catalog, resolvedType, physicalId);
    const twin = things.get(thing);
    if (twin) taken(instance, `the resource ${pathOf(twin).join('/')}`);
    else things.set(thing, instance);
  }
  const ids = Array.from(things.values(), ({ physicalId }) => physicalId ?? '');
  for (const { resolvedType, physicalId, name, stackName } of await managersOf(
    store,
    db,
    tree.root.row.projectId,
    ids,
  )) {
    const instance = things.get(thingOf(catalog, resolvedType, physicalId));
    if (instance) taken(instance, `the resource "${name}" of the stack ${stackName}`);
  }
  if (faults.length > 0) throw new Refusal('invalid', faults.slice(0, 20).join('\n'));
}

/** Adds an operation that is over as soon as it starts. Call it inside a transaction. */
export async function recordOperation(
  db: Database,
  root: { id: string; operation: number },
  operation: NewOperation,
  reason = `Stack ${operation.action} completed successfully`,
): Promise<OperationRow> {
  const { action } = operation;
  const started = (await getOperation(db, root.id, await startOperation(db, root, operation))) as OperationRow;
  await finishOperation(db, started, {
    status: 'COMPLETE',
    reason,
    settled: action === 'ADOPT',
    deleted: action === 'DELETE',
  });
  return started;
}

export async function adoptStack(
  engine: Engine,
  caller: Caller,
  { name, program, handed }: AdoptRequest,
  options: ApplyOptions = {},
): Promise<Adoption> {
  const { host } = engine;
  const { store, catalog } = host;
  const { projectId, userId, userName, region, cloud } = caller;
  checkStackName(name);
  await engine.checkRoomFor(store.db, caller, name, options);
  if (handed.projectId && handed.projectId !== projectId)
    throw new Refusal('invalid', `The stack is of the project ${handed.projectId}, not of ${projectId}.`);

  // Templates put stacks' ids into names and metadata, so a stack keeps its id where it can.
  const usedIds = new Set<string>();
  async function stackId(earlier = ''): Promise<string> {
    const isFree = UUID.test(earlier) && !(await getStack(store.db, earlier)) && !usedIds.has(earlier);
    usedIds.add(earlier);
    return isFree ? earlier : randomUUID();
  }
  const identity = { id: await stackId(handed.id), name, projectId, region };
  const { id } = identity;
  const problems: Problem[] = [];
  const layout = rootLayout(program, identity, 'error', (problem) => problems.push(problem));
  const soFar = (more: readonly Problem[] = []): Plan =>
    new Plan(program, { layout, items: [] }, [...program.problems, ...problems, ...more]);
  if (!layout || !soFar().isValid) throw invalid(soFar());

  const packed = packGoal(store, program.goal);
  host.programs.remember(packed.id, program);
  const shown = { goalId: packed.id, ...shownGoal(layout) };
  const settings = {
    tags: packTags(options.tags ?? handed.tags),
    timeoutMinutes: options.timeoutMinutes ?? null,
    rollback: Number(options.rollback ?? false),
  };
  const place = { id, rootId: id, parentId: null, parentResource: null, depth: 0, nestedGoal: null };
  const times = { createdAt: Date.now(), updatedAt: null, deletedAt: null };
  const tree = Tree.of(store, {
    ...place,
    name,
    projectId,
    userId,
    userName,
    ...ADOPTED,
    ...shown,
    ...settings,
    ...times,
  });
  const session = new Session({ catalog, services: host, cloud, tree, projectId, region });
  const belongings = new Belongings(session.softwareConfigs, projectId);
  session.softwareConfigs = belongings;
  session.programs.set(packed.id, program);
  session.layouts.set(tree.root, layout);

  const adopter = new Adopter(session, tree, belongings, stackId);
  await adopter.adoptStack(tree.root, layout, handed.resources);
  if (!soFar(adopter.problems).isValid) throw invalid(soFar(adopter.problems));
  const plan = await judged(
    await makePlan(session, program, { identity, missing: 'error', protectedPaths: [] }),
    catalog,
    {
      stack: { name, projectId },
      user: { id: userId, name: userName },
      cloud,
    },
  );
  if (!plan.isValid) throw invalid(plan);

  const request = sealRequest(store, { credential: await caller.credential(id), region });
  await store.transaction(async (db) => {
    await checkUnmanaged(host, db, tree);
    await engine.insertStack(db, caller, id, name, shown, options);
    await db.updateTable('stacks').set(settings).where('id', '=', id).execute();
    const guests = JSON.stringify(host.guests);
    if (guests) await db.updateTable('roots').set({ guests }).where('id', '=', id).execute();
    await writeBlobs(store, db, id, packed.blobs);
    await belongings.write(store, db);
    await writeRecords(store, db, id, { stacks: [...tree.stacks.values()].slice(1), instances: [...tree.instances()] });
    // Only a stack that is recorded as suspended can be resumed.
    for (const [operation, action] of ['ADOPT', ...(handed.action === 'SUSPEND' ? ['SUSPEND'] : [])].entries())
      await recordOperation(db, { id, operation }, { action, ...shown, userName, request });
  }, `adoptions of ${projectId}`);
  return { id, notices: adopter.notices };
}
