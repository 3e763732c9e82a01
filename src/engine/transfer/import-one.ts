// Brings one object of the cloud into a stack that exists. Only the records change.

import type { ProjectRecords } from '../../store/index.js';
import {
  dumpYaml,
  fromPlain,
  isMap,
  mapMembers,
  type Problem,
  selectPath,
  stringifyJson,
  type Value,
} from '../../template/index.js';
import { Evaluator } from '../evaluate/evaluator.js';
import { readLayout } from '../evaluate/inspect.js';
import { Refusal } from '../model/errors.js';
import { type Instance, pathOf, type StackNode } from '../model/instance.js';
import { type Layout, rootLayout } from '../model/layout.js';
import { ParsedGoal } from '../model/parsed-goal.js';
import { requireInstance } from '../model/paths.js';
import { Tree } from '../model/tree.js';
import type { Supervisor } from '../ownership/supervisor.js';
import { invalid, Plan } from '../plan/plan.js';
import type { Caller } from '../requests/caller.js';
import { type IdleStack, whileUnchanged } from '../requests/idle-change.js';
import { lockNewcomers } from '../requests/submit.js';
import { readAbandonDocument } from './abandon-document.js';
import { Adopter } from './adopter.js';
import { managersOf } from './adoption.js';
import { earlierGoalsOf, namesInNewPath } from './move.js';
import { PendingAdoption } from './pending-adoption.js';
import { type Selection, survey } from './survey.js';

export interface ImportRequest extends Pick<Selection, 'managedElsewhere'> {
  readonly id: string;
  readonly path: string;
  readonly dryRun?: boolean;
}

export interface Imported {
  readonly type: string;
  readonly physical_id: string;
  /** YAML for the template's `resources`. Absent if the stack's template has the resource already. */
  readonly definition?: string;
  readonly notices: readonly string[];
}

const FILE = '(imported)';

interface Described {
  readonly layout: Layout;
  readonly physicalId: string;
  readonly definition?: string;
  readonly notices: readonly string[];
}

/** Reads the object, and lays out a template that has it alone, with the values of what it refers to written in. */
async function describe(
  supervisor: Supervisor,
  caller: Caller,
  { stack }: IdleStack,
  name: string,
  request: ImportRequest,
): Promise<Described> {
  const { id, managedElsewhere } = request;
  const surveyed = await survey(supervisor, caller, { ids: [id], managedElsewhere, isAlone: true });
  const [found] = surveyed.things;
  if (!found) throw new Refusal('invalid', `${id} cannot be imported by itself.`);
  const [key, { physicalId, notices = [] }] = found;
  const template = fromPlain(surveyed.template);
  function writtenIn(value: Value): Value {
    const parameter = isMap(value) ? value.get('get_param') : undefined;
    return (parameter && selectPath(template, ['parameters', parameter, 'default'])) || mapMembers(value, writtenIn);
  }
  const resources = new Map<string, Value>([[name, writtenIn(selectPath(template, ['resources', key]) ?? null)]]);
  const files = new Map([[FILE, stringifyJson({ heat_template_version: '2018-08-31', resources })]]);
  const parsedGoal = new ParsedGoal({ bundle: { template: FILE, environments: [], files }, parameters: new Map() });
  const layout = rootLayout(parsedGoal, { ...stack, region: caller.region }, 'error', () => {}) as Layout;
  return { layout, physicalId, definition: dumpYaml(resources), notices };
}

function holderOf(tree: Tree, names: readonly string[]): StackNode {
  if (names.length === 0) return tree.root;
  const holder = tree.childOf(requireInstance(tree, names.join('/')));
  if (holder) return holder;
  throw new Refusal('invalid', `${names.join('/')} is not a nested stack.`);
}

function refusalOf({ parsedGoal }: Layout, problems: readonly Problem[]): Refusal {
  return invalid(new Plan({ parsedGoal, root: { layout: undefined, items: [] }, problems }));
}

/** If the stack's template has the path, the object is taken to be as that says. Otherwise it is recorded as it is. */
export async function importResource(
  supervisor: Supervisor,
  caller: Caller,
  seen: IdleStack,
  request: ImportRequest,
): Promise<Imported> {
  const { store, catalog, clock } = supervisor;
  const { stack } = seen;
  const { path, id } = request;
  if (stack.action === 'SUSPEND' || stack.action === 'DELETE')
    throw new Refusal(
      'not-supported',
      `The stack ${stack.name} is ${stack.action}_${stack.status}, so it takes no import.`,
    );
  const names = namesInNewPath(path);
  const name = names.pop() as string;
  const tree = await Tree.load(store.tree(stack.id));
  const holder = holderOf(tree, names);
  const standIns = holder.named(name);
  if (standIns.some(({ physicalId }) => physicalId !== undefined))
    throw new Refusal('exists', `The stack ${stack.name} already has a resource "${path}".`);
  const manager = request.managedElsewhere?.[id];
  if (manager) throw new Refusal('invalid', `${id} cannot be imported. The stack ${manager} manages it.`);

  const { cloud, region } = caller;
  const evaluator = new Evaluator({ catalog, services: supervisor, cloud, tree, projectId: stack.projectId, region });
  const present = await readLayout(evaluator, holder);
  const { layout, physicalId, definition, notices }: Described = present.template.resources.has(name)
    ? { layout: present, physicalId: id, notices: [] }
    : await describe(supervisor, caller, seen, name, request);

  const pending = new PendingAdoption(evaluator.project);
  const adopter = new Adopter(evaluator, tree, pending, async () => '');
  const document = readAbandonDocument(
    JSON.stringify({ template: {}, resources: { given: { resource_id: physicalId } } }),
  );
  const instance: Instance = await adopter.adoptOne(holder, layout, name, document.resources.get('given'));
  if (adopter.problems.some(({ severity }) => severity === 'error')) throw refusalOf(layout, adopter.problems);
  if (definition) instance.features.movedUnder = await earlierGoalsOf(supervisor, seen);
  pending.touch(instance);
  pending.removed.push(...standIns);

  async function checkIsUnmanaged(project: ProjectRecords): Promise<void> {
    const sharesId = evaluator.typeOf(instance).handlers.handover?.sharesId;
    const [other] = sharesId ? [] : await managersOf(project, [physicalId]);
    if (!other) return;
    const manager = `the resource "${other.name}" of the stack ${other.stackName}`;
    throw new Refusal(
      'invalid',
      `${pathOf(instance).join('/')} cannot be imported: ${physicalId} is already ${manager}.`,
    );
  }
  if (request.dryRun) await checkIsUnmanaged(evaluator.project);
  else {
    await whileUnchanged(supervisor, [seen], async (transactionOf) => {
      const transaction = transactionOf(seen);
      await lockNewcomers(transaction, stack.projectId);
      await checkIsUnmanaged(transaction.project(stack.projectId));
      await pending.write(transaction, clock.now());
    });
  }
  return { type: instance.type, physical_id: physicalId, definition, notices: [...notices, ...adopter.notices] };
}
