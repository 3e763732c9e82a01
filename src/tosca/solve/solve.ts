// Makes every choice of a topology, in one search.

import { ToscaError } from '../read/doc.js';
import { type Node, type Scope, scopesIn } from '../topology/entities.js';
import { addNfvPolicies } from '../topology/nfv-policies.js';
import { chosenNodes, inOrder } from '../topology/order.js';
import { type Policies, policiesIn } from '../topology/policies.js';
import { chosenIn, conflictProblems, reasonFor } from './explain.js';
import { addChoices, addMatchingRules, addSubstitutionFilters, type Substitutions } from './matching.js';
import { ALWAYS, atMost, type Decision, Model } from './model.js';
import type { Flavor, Image, Offer, Prices } from './offer.js';
import { type Problem, presenceOf } from './problem.js';
import { Search, type Solution } from './search.js';
import { Seats } from './seats.js';
import { addSizing } from './sizing.js';

/** Targets and substitutes are set on the requirements and the nodes themselves. */
export interface Solved {
  /** Each after those that it waits for. */
  readonly nodes: readonly Node[];
  readonly policies: Policies;
  /** The flavor and the image of each server, and the image of a volume, by name where that is unique. */
  readonly sizes: ReadonlyMap<Node, { readonly flavor?: string; readonly image?: string }>;
  readonly reasons: ReadonlyMap<Node, readonly string[]>;
  /** By the id of each decision. */
  readonly choices: ReadonlyMap<string, string>;
}

export interface Market {
  readonly offer?: Offer;
  readonly prices?: Prices;
  readonly earlier: ReadonlyMap<string, string>;
}

/** Names are easier to read than ids, but need not be unique. */
function nameIn(solution: Solution, decision: Decision<Flavor | Image>): string | undefined {
  const { id, name } = chosenIn(solution, decision)?.value ?? {};
  return name && decision.options.filter(({ value }) => value.name === name).length === 1 ? name : id;
}

function warnOfChanges(model: Model, solution: Solution, scope: Scope): void {
  for (const decision of model.decisions) {
    const [before, now] = [model.earlier.get(decision.id), chosenIn(solution, decision)?.key];
    if (before !== undefined && now !== undefined && before !== now)
      scope.world.findings.warn(
        decision.rules[0]?.doc ?? scope.doc,
        `${decision.id} was ${before}, which no longer fits. It becomes ${now}`,
      );
  }
}

function report(problem: Problem, substitutions: Substitutions, solution: Solution, nodes: Node[]): Solved {
  const { model, matches, sizings, volumeImages, policies, prices } = problem;
  const keyOf = (decision?: Decision): string | undefined => decision && chosenIn(solution, decision)?.key;
  const reason = (label: string, merit: string, decision?: Decision): string[] =>
    decision && keyOf(decision) !== undefined ? [`${label}: ${reasonFor(model, solution, decision, merit)}`] : [];
  const reasonsOf = (node: Node): string[] => [
    ...reason(`${node.id} is realised by`, 'the best', substitutions.get(node)),
    ...node.requirements.flatMap((each) => reason(`${node.id}.${each.name}`, 'the first', matches.get(each))),
    ...reason('flavor', prices?.flavors ? 'the cheapest' : 'the smallest', sizings.get(node)?.flavor),
    ...reason('image', 'the newest', sizings.get(node)?.image ?? volumeImages.get(node)),
  ];
  const scopes = new Set(nodes.map(({ scope }) => scope));
  const inForce = <T extends { scope: Scope }>(list: T[]): T[] => list.filter(({ scope }) => scopes.has(scope));
  return {
    nodes,
    policies: {
      ...policies,
      placements: inForce(policies.placements),
      scalings: inForce(policies.scalings),
      triggers: inForce(policies.triggers),
    },
    sizes: new Map([
      ...Array.from(
        sizings,
        ([node, { flavor, image }]) =>
          [node, { flavor: nameIn(solution, flavor), image: nameIn(solution, image) }] as const,
      ),
      ...Array.from(volumeImages, ([node, image]) => [node, { image: nameIn(solution, image) }] as const),
    ]),
    reasons: new Map(nodes.map((node) => [node, reasonsOf(node)])),
    choices: new Map(model.decisions.flatMap((each) => (keyOf(each) ? [[each.id, keyOf(each) as string]] : []))),
  };
}

export async function solve(scope: Scope, { offer, prices, earlier }: Market): Promise<Solved> {
  const model = new Model(scope.doc, earlier);
  const policies = policiesIn(scopesIn(scope));
  scope.world.findings.stopOnErrors();
  for (const each of scopesIn(scope)) addNfvPolicies(each, policies);
  const problem: Problem = {
    model,
    offer,
    prices,
    policies,
    presence: new Map(),
    matches: new Map(),
    sizings: new Map(),
    volumeImages: new Map(),
  };
  const substitutions: Substitutions = new Map();
  addChoices(problem, scope, ALWAYS, substitutions);
  addSizing(problem, scope.doc);
  addSubstitutionFilters(problem, substitutions);
  addMatchingRules(problem);
  const seats = new Seats(problem);
  seats.addPlacements();
  seats.addScalings();
  scope.world.findings.stopOnErrors();

  const search = new Search(model, scope.doc);
  // Cycles are rare, so each is barred only once a solution has it.
  for (;;) {
    const solution = await search.cheapest();
    if (!solution) throw new ToscaError(conflictProblems(await search.conflict()));
    for (const [requirement, decision] of problem.matches) requirement.chosen = chosenIn(solution, decision)?.value;
    for (const [node, decision] of substitutions) node.substitute = chosenIn(solution, decision)?.value;
    const sorted = inOrder(chosenNodes(scope));
    if ('order' in sorted) {
      warnOfChanges(model, solution, scope);
      return report(problem, substitutions, solution, sorted.order);
    }
    const literals = sorted.cycle.flatMap((link) => {
      const decision = problem.matches.get(link.outermost);
      return [presenceOf(problem, link.source), (decision && chosenIn(solution, decision)?.literal) ?? ALWAYS];
    });
    const text = `requirements may not form a cycle: ${sorted.cycle.map(({ source, name }) => `${source.id}.${name}`).join(', ')}`;
    model.require(text, sorted.cycle[0]?.doc ?? scope.doc, [atMost(literals.length - 1, literals)]);
  }
}
