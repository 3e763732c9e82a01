// One stack's template with its parameters bound: all that evaluation needs besides the resources.
import type { MemberDefinition } from '../../plugin/index.js';
import {
  type Budget,
  bindParameters,
  type Environment,
  isMap,
  isUnknown,
  type Lookup,
  literal,
  mapInSlices,
  mapMembers,
  type Place,
  type Problem,
  pseudoParameters,
  type Registry,
  type Report,
  type ResourceDefinition,
  Secret,
  secret,
  type Template,
  UNKNOWN,
  type Unknown,
  unwrap,
  type Value,
  type ValueMap,
  within,
} from '../../template/index.js';
import type { ChildGoal } from './nested-goal.js';
import type { ParsedGoal } from './parsed-goal.js';

/** A stack that a plan would create has no id yet, and a nested one no name. */
export interface StackIdentity {
  readonly id: string | Unknown;
  readonly name: string | Unknown;
  readonly projectId: string | Unknown;
  readonly region?: string;
}

export interface Layout {
  readonly parsedGoal: ParsedGoal;
  readonly template: Template;
  readonly parameters: ReadonlyMap<string, Value>;
  /** The custom constraints of the parameters that only the cloud can check. */
  readonly lookups: readonly Lookup[];
  readonly conditions: Map<string, unknown>;
  readonly registry: Registry;
  /** The resources that lead here from the root stack. */
  readonly path: readonly string[];
  readonly goal: ChildGoal | undefined;
  /** It is being validated by itself, and may well be meant as a provider. */
  readonly isAlone?: boolean;
}

const inPascalCase = (name: string): string => name.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());

/** The place of a resource's member, such as `properties`, in either style of template. */
export function placeOfMember(template: Template, definition: ResourceDefinition, member: string): Place {
  return within(definition.place, template.format === 'cfn' ? inPascalCase(member) : member);
}

function withPseudoParameters(
  template: Template,
  identity: StackIdentity,
  values: Map<string, Value>,
): Map<string, Value> {
  // A stand-in shows which of them, such as an ARN, are built from a part that is not known.
  const standIn = 'not-known-until-apply';
  const text = (part: string | Unknown): string => (isUnknown(part) ? standIn : part);
  const { id, name, projectId, region } = identity;
  for (const [key, value] of pseudoParameters(template, {
    id: text(id),
    name: text(name),
    projectId: text(projectId),
    region,
  })) {
    if (!values.has(key)) values.set(key, typeof value === 'string' && value.includes(standIn) ? UNKNOWN : value);
  }
  return values;
}

export function rootLayout(
  parsedGoal: ParsedGoal,
  identity: StackIdentity,
  missing: 'error' | 'unknown',
  report: Report,
): Layout | undefined {
  if (!parsedGoal.root || parsedGoal.isOverBudget) return undefined;
  const { template, environment } = parsedGoal.root;
  const requested = parsedGoal.goal.parameters;
  const { values, lookups } = bindParameters({
    template,
    given: parsedGoal.givenParameters,
    defaults: environment.parameterDefaults,
    missing,
    placeOf: (name) => (requested.has(name) ? undefined : environment.placeOf(name)),
    report,
  });
  const parameters = withPseudoParameters(template, identity, hideEncrypted(values, environment));
  return {
    parsedGoal,
    template,
    parameters,
    lookups,
    conditions: new Map(),
    registry: environment.registry,
    path: [],
    goal: undefined,
    isAlone: missing === 'unknown',
  };
}

export const NO_IDENTITY: StackIdentity = { id: UNKNOWN, name: UNKNOWN, projectId: UNKNOWN };

export const hasPatterns = ({ parameters }: Template): boolean =>
  [...parameters.values()].some(({ constraints }) => constraints.some(({ kind }) => kind === 'allowed_pattern'));

/** Runs the patterns of a new goal's parameters where they can be waited for. `rootLayout` then finds their verdicts. */
export async function runPatterns(parsedGoal: ParsedGoal, budget: Budget): Promise<void> {
  if (!parsedGoal.root || !hasPatterns(parsedGoal.root.template)) return;
  const excess = await budget.run(() => {
    const problems: Problem[] = [];
    rootLayout(parsedGoal, NO_IDENTITY, 'unknown', (problem) => problems.push(problem));
    return problems.find(({ code }) => code === 'limit');
  });
  if (!excess) return;
  parsedGoal.problems.push(excess);
  parsedGoal.isOverBudget = true;
}

function hideEncrypted(values: Map<string, Value>, { encryptedParamNames }: Environment): Map<string, Value> {
  for (const name of encryptedParamNames) {
    const value = values.get(name);
    if (value !== undefined) values.set(name, secret(value));
  }
  return values;
}

const NO_NAMES: readonly string[] = [];
const NOTHING: ReadonlyMap<string, never> = new Map<string, never>();

function templateOfMembers(members: ReadonlyMap<string, MemberDefinition>, place: Place): Template {
  const resources = mapInSlices(members, members, ([name, { type, properties, metadata, dependsOn = NO_NAMES }]) => {
    const definition: ResourceDefinition = { name, type, dependsOn, place, properties: literal(properties) };
    return [name, metadata === undefined ? definition : { metadata: literal(metadata), ...definition }];
  });
  const sections = { parameters: NOTHING, conditions: NOTHING, outputs: NOTHING, mappings: new Map(), resources };
  return { file: place.file, format: 'hot', version: '2015-04-30', document: new Map(), ...sections };
}

/** Absent if the child's template is unreadable, which the parsedGoal has then noted. */
export function childLayout(
  parsedGoal: ParsedGoal,
  path: readonly string[],
  goal: ChildGoal,
  identity: StackIdentity,
  report: Report,
): Layout | undefined {
  const template = goal.members ? templateOfMembers(goal.members, goal.place) : parsedGoal.template(goal.file ?? '');
  if (!template || !parsedGoal.root) return undefined;
  const { environment } = parsedGoal.root;
  const registry = path.reduce((outer, name) => outer.within(name), environment.registry);
  const common = { parsedGoal, template, conditions: new Map(), registry, path, goal };
  if (goal.members) return { parameters: NOTHING, lookups: [], ...common };

  const passed = unwrap(goal.parameters ?? null);
  const given: ValueMap = isMap(passed)
    ? (mapMembers(passed, goal.parameters instanceof Secret ? secret : (value) => value) as ValueMap)
    : new Map();
  if (isUnknown(passed)) for (const name of template.parameters.keys()) given.set(name, UNKNOWN);
  const { values, lookups } = bindParameters({
    template,
    given,
    defaults: environment.parameterDefaults,
    missing: 'error',
    placeOf: (name) =>
      given.has(name) || !environment.parameterDefaults.has(name)
        ? within(goal.place, name)
        : environment.placeOf(name),
    report,
    asProperties: !goal.takesText,
  });
  const parameters = withPseudoParameters(template, identity, hideEncrypted(values, environment));
  return { parameters, lookups, ...common };
}
