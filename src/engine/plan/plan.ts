// A plan as callers see it: diagnostics, changes, and what an apply of it may do.

import type { Diagnostic, Problem } from '../../template/index.js';
import { diagnosticLine, locate, type Registry } from '../../template/index.js';
import { RELAYED } from '../evaluate/desired.js';
import { Refusal } from '../model/errors.js';
import type { Goal } from '../model/goal.js';
import type { ParsedGoal } from '../model/parsed-goal.js';
import type { Approval, Repair } from '../model/request.js';
import type { Change } from './changes.js';
import { changeOf } from './changes.js';
import { PROTECTED } from './gate.js';
import { parameterAtFault } from './parameter-at-fault.js';
import type { Consequence, PlacedItem, PlanItem, PlannedStack } from './plan-item.js';
import { mayRemove, placedItems } from './plan-item.js';
import type { StackChange } from './stack-changes.js';

/**
 * Locating a problem costs a search for a suggestion and a line, and nobody reads thousands.
 * @limit Stacks: Errors and warnings shown for one plan
 */
const MAX_DIAGNOSTICS = 200;

export interface PlanContents {
  readonly parsedGoal: ParsedGoal;
  readonly root: PlannedStack;
  readonly problems: readonly Problem[];
  /** Names the stack and its revision as the plan found them. */
  readonly base?: string;
  readonly consequences?: ReadonlyMap<PlanItem, Consequence>;
  /** Only a plan that is made to be shown has these two. */
  readonly stackChanges?: readonly StackChange[];
  readonly earlierRegistry?: Registry;
}

export class Plan {
  readonly parsedGoal: ParsedGoal;
  readonly root: PlannedStack;
  readonly problems: readonly Problem[];
  private located: Diagnostic[] | undefined;
  private placed: PlacedItem[] | undefined;

  constructor(private readonly contents: PlanContents) {
    ({ parsedGoal: this.parsedGoal, root: this.root, problems: this.problems } = contents);
  }

  basedOn(base: string): Plan {
    return new Plan({ ...this.contents, base });
  }

  get base(): string {
    return this.contents.base ?? '';
  }

  withProblems(more: readonly Problem[]): Plan {
    return new Plan({ ...this.contents, problems: [...this.problems, ...more] });
  }

  get goal(): Goal {
    return this.parsedGoal.goal;
  }

  get isValid(): boolean {
    return this.problems.every(({ severity }) => severity !== 'error');
  }

  get diagnostics(): Diagnostic[] {
    if (this.located) return this.located;
    // The members of a group repeat one fault.
    const distinct = new Map(
      this.problems.toReversed().map((problem) => [`${problem.file} ${problem.path} ${problem.message}`, problem]),
    );
    const errorsFirst = [...distinct.values()].reverse().sort((a, b) => a.severity.localeCompare(b.severity));
    const traced = errorsFirst
      .slice(0, MAX_DIAGNOSTICS)
      .map((problem) => ({ ...problem, parameter: parameterAtFault(this.root, problem) }));
    this.located = locate(traced, this.goal.bundle.files);
    return this.located;
  }

  /** Every item at every depth, parents first. */
  items(): readonly PlacedItem[] {
    this.placed ??= placedItems(this.root, this.goal.bundle.template);
    return this.placed;
  }

  get changes(): Change[] {
    const { consequences = new Map(), earlierRegistry } = this.contents;
    return this.items().flatMap((placed) => changeOf(placed, consequences, earlierRegistry) ?? []);
  }

  get stackChanges(): readonly StackChange[] {
    return this.contents.stackChanges ?? [];
  }

  /** What an apply of this plan may lose or repair. */
  get approval(): Approval {
    const [destructive, dataLoss, cascades, deferred]: [string[], string[], string[], string[]] = [[], [], [], []];
    const repairs: Repair[] = [];
    for (const { path, item } of this.items()) {
      const { effect, isOwn } = this.contents.consequences?.get(item) ?? {};
      if (isOwn) continue;
      const { drifted, isGone = false } = item.decision ?? {};
      if (item.deferred && item.instance) deferred.push(path);
      if (mayRemove(item)) destructive.push(path);
      if (effect?.impact === 'data') dataLoss.push(path);
      for (const { physicalId } of effect?.cascades ?? []) cascades.push(physicalId);
      if (drifted || isGone) repairs.push({ path, properties: drifted ?? [], isGone });
    }
    return { base: this.base, goal: this.parsedGoal.goalId, destructive, dataLoss, cascades, deferred, repairs };
  }
}

/** The refusal of a plan that has errors. */
export function invalid(plan: Plan): Refusal {
  const errors = plan.diagnostics.filter(({ severity }) => severity === 'error');
  const lines = errors.map((error) => (error.code === RELAYED ? error.message : diagnosticLine(error)));
  const code = errors.every((error) => error.code === PROTECTED) ? 'protected' : 'invalid';
  return new Refusal(code, lines.join('\n'), plan.diagnostics);
}
