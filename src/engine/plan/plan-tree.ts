// Plans a whole tree. A change can alter what other resources answer, so the walk repeats until it has allowed for that.

import { RECLAIMED } from '../../plugin/index.js';
import type { Problem } from '../../template/index.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { followersOf } from '../evaluate/freshness.js';
import { append, holdingsOf } from '../evaluate/holdings.js';
import type { StackView } from '../evaluate/stack-view.js';
import type { Instance } from '../model/instance.js';
import type { Layout } from '../model/layout.js';
import { type Assessment, assess } from './assess.js';
import type { Gate } from './gate.js';
import { Outlook } from './outlook.js';
import { changesAnything, defersAnything, type PlacedItem, type PlanItem, placedItems } from './plan-item.js';
import { REMADE } from './planned-view.js';
import { Planner, type PlanRules } from './planner.js';
import { Sequence } from './sequence.js';
import { strandedResources } from './stranded.js';

export interface PlannedTree {
  readonly items: readonly PlanItem[];
  readonly view: StackView;
  readonly problems: readonly Problem[];
  /** These two are absent for a new stack, and for one in which nothing changes. */
  readonly outlook?: Outlook;
  readonly assessment?: Assessment;
}

async function weigh(
  evaluator: Evaluator,
  all: readonly PlacedItem[],
  gate: Gate | undefined,
): Promise<{ outlook: Outlook; sequence: Sequence; assessment?: Assessment }> {
  const outlook = new Outlook(evaluator, all);
  holdingsOf(evaluator).isWanted = async (key, asker) => outlook.wanting(key, asker).length > 0;
  const sequence = await new Sequence(evaluator, outlook).work(all);
  return { outlook, sequence, assessment: gate && (await assess(evaluator, gate, all, sequence)) };
}

function* staleAfter(
  evaluator: Evaluator,
  all: readonly PlacedItem[],
  sequence: Sequence,
): Generator<[Instance, string]> {
  for (const { item } of all) {
    const { instance, subject, decision, action, values } = item;
    const changed = decision?.difference.action === 'update' ? decision.difference.changed : undefined;
    if (action === 'none' || decision?.desired.externalId !== undefined) continue;
    if (instance && !instance.placement.external) yield* followersOf(evaluator, instance, instance.values, changed);
    if (subject) yield* followersOf(evaluator, subject, values, changed);
  }
  for (const instance of sequence.interrupted) {
    yield [instance, RECLAIMED];
    yield* followersOf(evaluator, instance, instance.values, new Set([RECLAIMED]));
  }
}

/** Without a gate, it leaves out what the changes cost. */
export async function planTree(
  evaluator: Evaluator,
  layout: Layout,
  rules: PlanRules,
  gate?: Gate,
): Promise<PlannedTree> {
  const root = evaluator.options.tree?.root;
  const stale = new Map<Instance, Set<string>>();
  for (;;) {
    rules.quotas?.clear();
    const planner = new Planner(evaluator, { ...rules, stale });
    const { items, view } = await planner.planStack(layout, root);
    if (!root || !(items.some(changesAnything) || items.some(defersAnything)))
      return { items, view, problems: planner.problems };

    const all = placedItems({ layout, items }, layout.template.file);
    const { outlook, sequence, assessment } = await weigh(evaluator, all, gate);
    const remade = Array.from(assessment?.remade ?? [], (instance) => [instance, REMADE] as const);
    const news = [...staleAfter(evaluator, all, sequence), ...remade].filter(
      ([each, kind]) => !stale.get(each)?.has(kind),
    );
    if (news.length === 0) {
      const problems = [...planner.problems, ...sequence.problems, ...strandedResources(evaluator, all, sequence)];
      return { items, view, outlook, assessment, problems };
    }
    for (const [instance, kind] of news) append(stale, instance, kind);
  }
}
