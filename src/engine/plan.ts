// A plan as callers see it: diagnostics, and a flat list of changes.

import { WEBHOOK_URL } from '../plugin/index.js';
import { type Diagnostic, locate, type Problem, same } from '../template/index.js';
import type { Goal } from './goal.js';
import { type Layout, rootLayout, type StackIdentity } from './layout.js';
import { namesById } from './names.js';
import type { PlanItem, PlannedStack } from './plan-item.js';
import { Planner, type PlanRules } from './planner.js';
import type { Program } from './program.js';
import type { Approval } from './request.js';
import type { Session } from './session.js';

/** Locating a problem costs a search for a suggestion and a line, and nobody reads thousands. */
const MAX_DIAGNOSTICS = 200;

export interface Change extends Pick<PlanItem, 'type' | 'certain' | 'reason' | 'properties'> {
  /** Names joined with `/`. */
  readonly path: string;
  readonly action: 'create' | 'update' | 'replace' | 'delete';
  /** Where the published provider that this is, or is part of, came from. */
  readonly origin?: string;
  /** By id, what the templates call the things that its properties refer to. */
  readonly names?: ReadonlyMap<string, string>;
}

export class Plan {
  private located: Diagnostic[] | undefined;

  constructor(
    readonly program: Program,
    readonly root: PlannedStack,
    readonly problems: readonly Problem[],
  ) {}

  get goal(): Goal {
    return this.program.goal;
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
    this.located = locate(errorsFirst.slice(0, MAX_DIAGNOSTICS), this.goal.bundle.files);
    return this.located;
  }

  /** Every item at every depth, parents first. */
  *items(
    stack = this.root,
    above = '',
    inherited?: string,
  ): Generator<{ path: string; item: PlanItem; origin: string | undefined }> {
    for (const item of stack.items) {
      const path = above + item.name;
      const origin = item.origin ?? inherited;
      yield { path, item, origin };
      if (item.nested) yield* this.items(item.nested, `${path}/`, origin);
    }
  }

  get changes(): Change[] {
    return [...this.items()].flatMap(({ path, item, origin }) => {
      const { type, action, certain, reason, properties } = item;
      if (action === 'none') return [];
      const names = item.names && namesById(item.instance?.progress.names, item.names);
      return { path, type, action, certain, reason, properties, origin, names };
    });
  }

  /** What an apply of this plan may replace or delete. */
  get approval(): Approval {
    const destructive: string[] = [];
    const deferred: string[] = [];
    for (const { path, item } of this.items()) {
      if (item.deferred && item.instance) deferred.push(path);
      if (item.action === 'replace' || item.action === 'delete') destructive.push(path);
    }
    return { destructive, deferred };
  }
}

export interface PlanOptions extends PlanRules {
  readonly identity: StackIdentity;
  /** What to make of a parameter that has no value. */
  readonly missing: 'error' | 'unknown';
  /** The stack's layout so far, to hold immutable parameters to. */
  previous?(): Promise<Layout | undefined>;
}

export async function makePlan(session: Session, program: Program, options: PlanOptions): Promise<Plan> {
  const planner = new Planner(session, options);
  const report = planner.reporter([]);
  const layout = rootLayout(program, options.identity, options.missing, report);
  if (!layout) return new Plan(program, { layout, items: [] }, program.problems);

  const frozen = [...layout.template.parameters.values()].filter(({ immutable }) => immutable);
  const previous = frozen.length > 0 ? await options.previous?.() : undefined;
  for (const { name, place } of frozen) {
    if (!previous?.template.parameters.has(name) || same(previous.parameters.get(name), layout.parameters.get(name)))
      continue;
    const message = `The parameter "${name}" is immutable, so it cannot change.`;
    report({ severity: 'error', ...place, atKey: true, message, code: 'immutable-parameter' });
  }
  for (const { url, place } of program.root?.environment.eventSinks ?? [])
    await session.names.resolve({ kind: WEBHOOK_URL, value: url, place, secret: false }, report);
  const { items } = await planner.planStack(layout, session.options.tree?.root);
  await options.quotas?.report(report);
  return new Plan(program, { layout, items }, [...program.problems, ...planner.problems]);
}
