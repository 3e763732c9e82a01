// The choices of a substitute for each abstract node, and of a target for each open requirement.
import { pick } from '../read/doc.js';
import {
  type Capability,
  type Node,
  type Provider,
  type Requirement,
  Scope,
  type Target,
} from '../topology/entities.js';
import { boundsOf } from '../topology/requirements.js';
import { applyClause, clausesOf } from './filters.js';
import { atMost, type Cost, type Decision, type Literal } from './model.js';
import { inMillionths, type Problem, presenceOf } from './problem.js';

export type Substitutions = Map<Node, Decision<Scope | Provider>>;

function substituteOption(value: Scope | Provider, { prices }: Problem): { key: string; text: string; cost?: Cost } {
  if (value instanceof Scope) {
    const { name } = value.doc.source;
    // The folder depends on where the command runs.
    return { key: name.split(/[\\/]/).at(-1) ?? name, text: name };
  }
  const price = prices?.providers?.get(value.name);
  const cost = { price: inMillionths(price), unpriced: Number(price === undefined), taste: Number(!value.isDefault) };
  return { key: value.name, text: `the published template ${value.name}`, cost };
}

function addMatch(problem: Problem, requirement: Requirement, slot: number, when: Literal): void {
  const { model, matches, presence } = problem;
  const { source, name, candidates, isOptional, assignment } = requirement;
  const options = candidates.map((value) => {
    const key = `${value.node.id}${value.capability ? `.${value.capability.name}` : ''}`;
    return {
      key,
      text: value.node.addedFor ? `the new server ${value.node.id}` : key,
      value: value as Target | undefined,
    };
  });
  if (isOptional || options.length === 0) options.push({ key: '', text: 'no node', value: undefined });
  const decision = model.choose(`${source.id}.${name}${slot > 0 ? `.${slot}` : ''}`, options, when);
  matches.set(requirement, decision);
  if (candidates.length === 0 && !isOptional) {
    const wanted = [assignment.short('node'), pick(requirement.layers, 'node', 'capability'), requirement.layers[0]];
    const text = `${decision.id} needs a ${wanted.find((each) => each?.isSet && !each.isMap)?.text() ?? 'node'}, and the topology has none that fits`;
    model.require(text, requirement.doc, [atMost(0, [when])]);
  }
  for (const { value, literal } of decision.options) {
    if (value?.node.addedFor === requirement && !presence.has(value.node)) presence.set(value.node, literal);
    else if (value?.node.addedFor) model.implies(literal, presenceOf(problem, value.node));
  }
}

/** Adds a scope's choices, and those of the scopes that may stand in for its nodes. */
export function addChoices(problem: Problem, scope: Scope, when: Literal, substitutions: Substitutions): void {
  for (const node of scope.nodes.filter(({ addedFor }) => !addedFor)) {
    problem.presence.set(node, when);
    const slots = new Map<string, number>();
    for (const requirement of node.requirements.filter(({ follows }) => !follows)) {
      const slot = slots.get(requirement.name) ?? 0;
      slots.set(requirement.name, slot + 1);
      if (!requirement.chosen) addMatch(problem, requirement, slot, when);
    }
    if (node.kind !== 'abstract') continue;
    const asked = node.substitutes.filter((each) => !(each instanceof Scope) && each.isAsked);
    const options = (asked.length > 0 ? asked : node.substitutes).map((value) => ({
      ...substituteOption(value, problem),
      value,
    }));
    const decision = problem.model.choose(`${node.id}.substitute`, options, when);
    substitutions.set(node, decision);
    for (const { value, literal } of decision.options)
      if (value instanceof Scope) addChoices(problem, value, literal, substitutions);
  }
}

export function addSubstitutionFilters(problem: Problem, substitutions: Substitutions): void {
  for (const [node, decision] of substitutions) {
    for (const { value: scope, literal } of decision.options) {
      for (const clause of scope instanceof Scope ? clausesOf(scope.mappings.get('substitution_filter'), node) : []) {
        const miss = applyClause(problem, clause, { node }, literal);
        if (miss > 0) problem.model.narrow(decision, clause.text, clause.doc, (each) => (each === scope ? miss : 0));
      }
    }
  }
}

function addFilters(problem: Problem, requirement: Requirement): void {
  const decision = problem.matches.get(requirement);
  const filters = [requirement.assignment, ...requirement.layers].map((each) => each.get('node_filter'));
  for (const clause of filters.flatMap((filter) => clausesOf(filter, requirement))) {
    if (decision) {
      const misses = new Map(
        decision.options.map(({ value, literal }) => [value, value ? applyClause(problem, clause, value, literal) : 0]),
      );
      problem.model.narrow(decision, clause.text, clause.doc, (value) => misses.get(value) ?? 0);
      continue;
    }
    const [target, when] = [requirement.chosen as Target, presenceOf(problem, requirement.source)];
    if (applyClause(problem, clause, target, when) > 0)
      problem.model.require(`${target.node.id} does not have ${clause.text}`, clause.doc, [atMost(0, [when])]);
  }
}

/** Node filters, the most relationships that a capability takes, and different targets for a repeated requirement. */
export function addMatchingRules(problem: Problem): void {
  const { model, matches } = problem;
  const uses = new Map<Capability, Literal[]>();
  for (const [node, when] of problem.presence) {
    const repeats = new Map<string, Literal[]>();
    for (const requirement of node.requirements.filter(({ follows }) => !follows)) {
      node.scope.world.findings.attempt(() => addFilters(problem, requirement));
      const options = matches.get(requirement)?.options ?? [{ value: requirement.chosen, literal: when, key: '' }];
      const alike = node.requirements.filter((each) => each.name === requirement.name && matches.has(each));
      const canDiffer =
        alike.includes(requirement) && alike.every(({ candidates }) => candidates.length >= alike.length);
      for (const { value, literal, key } of options) {
        if (value?.capability) uses.set(value.capability, [...(uses.get(value.capability) ?? []), literal]);
        const use = `${node.id} has the requirement ${requirement.name} on ${key} at most once`;
        if (value && canDiffer) repeats.set(use, [...(repeats.get(use) ?? []), literal]);
      }
    }
    for (const [text, literals] of repeats)
      if (literals.length > 1) model.require(text, node.doc.get('requirements'), [atMost(1, literals)]);
  }
  for (const [capability, literals] of uses) {
    const layers = [...capability.docs, ...capability.layers];
    const [, most = Infinity] = boundsOf(layers) ?? [];
    const text = `${capability.node.id}.${capability.name} takes at most ${most} relationship${most === 1 ? '' : 's'}`;
    if (literals.length > most)
      model.require(text, pick(layers, 'occurrences') ?? capability.doc, [atMost(most, literals)]);
  }
}
