// Plans a root stack: its parameters and environment, its resources, and then what the changes cost.

import { WEBHOOK_URL } from '../../plugin/index.js';
import type { Snapshot } from '../../store/index.js';
import type { Problem, Report } from '../../template/index.js';
import { same, suggest, UNKNOWN } from '../../template/index.js';
import { Evaluator } from '../evaluate/evaluator.js';
import { readLayout } from '../evaluate/inspect.js';
import { recordedStack } from '../evaluate/recorded.js';
import { Refusal } from '../model/errors.js';
import { EMPTY_GOAL, isOperatorsFile } from '../model/goal.js';
import type { StackNode } from '../model/instance.js';
import type { Layout, StackIdentity } from '../model/layout.js';
import { rootLayout } from '../model/layout.js';
import { ParsedGoal } from '../model/parsed-goal.js';
import type { Tree } from '../model/tree.js';
import type { Catalog } from '../types/catalog.js';
import { assess } from './assess.js';
import type { GateRules } from './gate.js';
import { Gate } from './gate.js';
import { Outlook } from './outlook.js';
import { Plan } from './plan.js';
import { changesAnything, deletion } from './plan-item.js';
import { planTree } from './plan-tree.js';
import type { PlanRules } from './planner.js';
import { Sequence } from './sequence.js';
import type { StackChange } from './stack-changes.js';
import { stackChanges } from './stack-changes.js';

export interface PlanOptions extends PlanRules {
  readonly identity: StackIdentity;
  /** What to make of a parameter that has no value. */
  readonly missing: 'error' | 'unknown';
  readonly gate?: GateRules;
  /** The plan is for someone to read, so it also compares parameters, outputs and rules with the stack's own. */
  readonly isShown?: boolean;
}

function checkImmutable(layout: Layout, earlier: Layout, report: Report): void {
  for (const { name, place, immutable } of layout.template.parameters.values()) {
    if (!immutable || !earlier.template.parameters.has(name)) continue;
    if (same(earlier.parameters.get(name), layout.parameters.get(name))) continue;
    const message = `The parameter "${name}" is immutable, so it cannot change.`;
    report({ severity: 'error', ...place, atKey: true, message, code: 'immutable-parameter' });
  }
}

/** A misspelt default takes no effect, and nothing else would say so. */
function checkDefaults(parsedGoal: ParsedGoal, report: Report): void {
  const { environment, template } = parsedGoal.root ?? {};
  const undeclared = new Set(environment?.parameterDefaults.keys());
  for (const name of template?.parameters.keys() ?? []) undeclared.delete(name);
  if (undeclared.size === 0) return;
  const declared = new Set(
    Array.from(
      parsedGoal.declaredParameters((text) => /arameters/.test(text)),
      ({ name }) => name,
    ),
  );
  for (const name of undeclared) {
    const place = environment?.placeOf(name);
    if (declared.has(name) || !place || isOperatorsFile(place.file)) continue;
    const message = `No template of this stack has a parameter "${name}", so this default takes no effect.`;
    report({ severity: 'warning', ...place, atKey: true, message, suggestion: suggest(name, declared) });
  }
}

/** Absent if the stored template is not valid, which must not keep a valid one from taking its place. */
async function presentLayout(evaluator: Evaluator, stack: StackNode): Promise<Layout | undefined> {
  const present = await evaluator.options.services?.parsedGoals.load(stack.row.id, stack.row.goalId);
  return present?.root && readLayout(evaluator, stack);
}

export async function makePlan(evaluator: Evaluator, parsedGoal: ParsedGoal, options: PlanOptions): Promise<Plan> {
  const { identity, missing, isShown } = options;
  const problems: Problem[] = [];
  const report: Report = (problem) => void problems.push(problem);
  const layout = rootLayout(parsedGoal, identity, missing, report);
  if (!layout) return new Plan({ parsedGoal, root: { layout, items: [] }, problems: parsedGoal.problems });

  const stack = evaluator.options.tree?.root;
  const hasImmutable = [...layout.template.parameters.values()].some(({ immutable }) => immutable);
  const earlier = stack && (isShown || hasImmutable) ? await presentLayout(evaluator, stack) : undefined;
  if (earlier) checkImmutable(layout, earlier, report);
  for (const { url, place } of parsedGoal.root?.environment.eventSinks ?? [])
    await evaluator.names.resolve({ kind: WEBHOOK_URL, value: url, place, secret: false }, report);

  const gate = new Gate(evaluator, options.gate ?? { protectedPaths: [] });
  const { items, view, assessment, ...planned } = await planTree(evaluator, layout, options, gate);
  planned.problems.forEach(report);
  await options.quotas?.report(report);
  checkDefaults(parsedGoal, report);
  const root = { layout, items };
  const plan = new Plan({ parsedGoal, root, problems: [...parsedGoal.problems, ...problems] });
  if (!stack) return plan;
  const isSame = earlier?.parsedGoal.goalId === parsedGoal.goalId && !items.some(changesAnything);
  const changes =
    earlier && isShown && plan.isValid && !isSame
      ? await stackChanges(evaluator, { layout: earlier, view: recordedStack(evaluator, stack) }, { layout, view })
      : [];
  return new Plan({
    parsedGoal,
    root,
    problems: [...plan.problems, ...(assessment?.problems ?? [])],
    consequences: assessment?.consequences,
    stackChanges: changes,
    earlierRegistry: earlier?.registry,
  });
}

/** Plans the deletion of a whole stack, from its records alone. */
export async function planDeletion(evaluator: Evaluator, tree: Tree, snapshots: readonly Snapshot[]): Promise<Plan> {
  const made = tree.root.instances().filter(({ lifecycle }) => lifecycle.phase !== 'planned');
  const root = { layout: undefined, items: made.map((instance) => deletion(tree, instance, true, '')) };
  const contents = { parsedGoal: new ParsedGoal(EMPTY_GOAL), root, problems: [] };
  const gate = new Gate(evaluator, { protectedPaths: [] });
  const { consequences, problems } = await assess(
    evaluator,
    gate,
    new Plan(contents).items(),
    new Sequence(evaluator, new Outlook(evaluator, [])),
  );
  if (problems.length > 0) throw new Refusal('protected', problems.map(({ message }) => message).join('\n'));
  const changes = snapshots.map(
    ({ id, name }): StackChange => ({ kind: 'snapshot', name: name ?? id, action: 'delete', impact: 'data' }),
  );
  return new Plan({ ...contents, consequences, stackChanges: changes });
}

/** Checks a goal with no cloud and no stack. A parameter with no value is taken as unknown. */
export function validate(
  catalog: Catalog,
  parsedGoal: ParsedGoal,
  name: StackIdentity['name'] = UNKNOWN,
): Promise<Plan> {
  const identity = { id: UNKNOWN, name, projectId: UNKNOWN } as const;
  return makePlan(new Evaluator({ catalog }), parsedGoal, { identity, missing: 'unknown' });
}
