// Asks a composite resource what its nested stack should hold.
import type { Context, NestedGoal } from '../../plugin/index.js';
import {
  fromPlain,
  isUnknown,
  linkedName,
  type Problem,
  type Report,
  Secret,
  same,
  secret,
  type Template,
  UNKNOWN,
  type Unknown,
  unwrap,
  type Value,
  type ValueMap,
  within,
} from '../../template/index.js';
import { messageOf } from '../model/errors.js';
import type { Instance } from '../model/instance.js';
import { childLayout, hasPatterns, type Layout, NO_IDENTITY } from '../model/layout.js';
import { MAX_NESTING } from '../model/limits.js';
import type { ChildGoal } from '../model/nested-goal.js';
import type { Desired } from './desired.js';
import type { Evaluator } from './evaluator.js';
import { CompositeInstanceState, recordedStack } from './recorded.js';

export interface ProposedChild {
  readonly goal: ChildGoal;
  /** As the type gave it. Absent for a provider. */
  readonly proposal?: NestedGoal;
  readonly data?: Context<unknown>['data'];
}

function templateGoal(desired: Desired, file: string, parameters: Value): ChildGoal {
  const facade = new Map<string, Value>([
    ['metadata', desired.metadata ?? new Map()],
    ['deletion_policy', desired.deletionPolicy],
    ['update_policy', desired.updatePolicy],
  ]);
  return { place: desired.place, passedOver: desired.type.passedOver, file, parameters, facade };
}

/** A provider's properties, with what groups have fed to those of its list parameters that it has. */
export function withFed({ features }: Instance, values: ValueMap, template: Template): ValueMap {
  if (!features.fed) return values;
  const all = new Map(values);
  for (const [name, items] of Object.values(features.fed).flatMap(Object.entries)) {
    const given = all.get(name) ?? [];
    const list = unwrap(given);
    if (!template.parameters.has(name) || !Array.isArray(list)) continue;
    const longer = [...list, ...items.map(fromPlain)];
    all.set(name, given instanceof Secret ? secret(longer) : longer);
  }
  return all;
}

/** UNKNOWN if the goal is not known yet, or a fault was reported. */
export async function proposeChild(
  evaluator: Evaluator,
  layout: Layout,
  instance: Instance,
  desired: Desired,
  report: Report,
): Promise<ProposedChild | Unknown> {
  const proposed = await proposalOf(evaluator, layout, instance, desired, report);
  if (isUnknown(proposed) || proposed.goal.file === undefined) return proposed;
  const template = layout.parsedGoal.template(proposed.goal.file);
  if (!template || !hasPatterns(template)) return proposed;
  // The patterns run here, where they can be waited for. Whoever binds the parameters next finds their verdicts.
  let excess: Problem | undefined;
  await evaluator.fetcher.settle(
    (note) => childLayout(layout.parsedGoal, [...layout.path, instance.name], proposed.goal, NO_IDENTITY, note),
    (problem) => {
      if (problem.code === 'limit') excess ??= problem;
    },
  );
  if (!excess) return proposed;
  report(excess);
  return UNKNOWN;
}

/** The goal that holds only the members which stand in while the outdated ones change. Absent if there are none. */
export async function proposeSpares(
  evaluator: Evaluator,
  instance: Instance,
  desired: Desired,
  { goal, proposal }: ProposedChild,
  outdated: readonly string[],
): Promise<ChildGoal | undefined> {
  const { composite } = desired.type.known.handlers;
  if (!composite?.spares || !proposal || !('members' in proposal)) return undefined;
  const state = compositeState(evaluator, instance, desired);
  const members = await evaluator.fetcher.settle(() => composite.spares?.(state, proposal, outdated));
  return members?.size ? { ...goal, members } : undefined;
}

function compositeState(evaluator: Evaluator, instance: Instance, desired: Desired): CompositeInstanceState {
  const nested = recordedStack(evaluator, evaluator.options.tree?.childOf(instance));
  return new CompositeInstanceState(
    evaluator,
    { ...instance, updatePolicy: desired.updatePolicy },
    desired.values,
    nested,
  );
}

async function proposalOf(
  evaluator: Evaluator,
  layout: Layout,
  instance: Instance,
  desired: Desired,
  report: Report,
): Promise<ProposedChild | Unknown> {
  const { template, known, passedOver } = desired.type;
  const fail = (message: string): Unknown => {
    report({
      severity: 'error',
      file: desired.place.file,
      path: desired.place.path.slice(0, -1),
      atKey: true,
      message,
      code: 'nesting',
    });
    return UNKNOWN;
  };
  if (layout.path.length >= MAX_NESTING) {
    const isOwn = template && passedOver.slice(0, -1).some((entry) => entry.endsWith(` ${template.file}`));
    return fail(
      `${isOwn ? `${template.file} includes itself, so stacks` : 'Stacks'} are nested deeper than the limit of ${MAX_NESTING}.`,
    );
  }
  if (template && template.file === layout.goal?.file && same(desired.values, layout.goal.parameters)) {
    return fail(`${template.file} includes itself with the same properties, so the nesting would never end.`);
  }
  if (template) return { goal: templateGoal(desired, template.file, withFed(instance, desired.values, template)) };

  const state = compositeState(evaluator, instance, desired);
  let proposal: ReturnType<NonNullable<typeof known.handlers.composite>['goal']>;
  try {
    proposal = await evaluator.fetcher.settle(() => known.handlers.composite?.goal(state) ?? UNKNOWN);
  } catch (error) {
    return fail(messageOf(error));
  }
  if (isUnknown(proposal)) return UNKNOWN;
  if ('members' in proposal) {
    const goal = { place: within(desired.place, proposal.definedBy), passedOver, members: proposal.members };
    return { goal, proposal, data: proposal.data };
  }
  const file = linkedName(layout.parsedGoal.goal.bundle, layout.template.file, proposal.file);
  if (!(await evaluator.slicer.budget.run(() => layout.parsedGoal.template(file))))
    return fail(`The template "${file}" was not found, or is not readable.`);
  const goal = {
    ...templateGoal(desired, file, proposal.parameters),
    place: within(desired.place, proposal.givenBy),
    takesText: true,
  };
  return { goal, proposal, data: proposal.data };
}
