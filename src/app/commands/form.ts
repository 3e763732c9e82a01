// What the console needs to ask for a template's parameters: for each, the value that it would get and from where.

import { type ParsedGoal, Refusal } from '../../engine/index.js';
import type { StackInput } from '../../loader/input.js';
import { constraintInWords } from '../../registry/type-reference.js';
import {
  type Constraint,
  type Diagnostic,
  hasSecret,
  isMap,
  isNumeric,
  locate,
  OPTIONAL_TAG,
  type ParameterDefinition,
  type ParameterType,
  parameterText,
  toPlain,
  type Value,
} from '../../template/index.js';
import { query } from '../command.js';
import { linked } from '../goals/chosen-files.js';
import { goalOfInput, presentGoal } from '../goals/sources.js';
import { presentInput } from '../goals/targets.js';
import { ROOT_STACK, STACK_INPUT } from '../inputs.js';
import { requireStack } from '../lookup.js';
import { exactly, flag, refined, TEXTS } from '../schema.js';
import { discreetDiagnostics } from '../secrets/diagnostics.js';

export interface Bounds {
  readonly min?: number;
  readonly max?: number;
}

export interface FormField {
  readonly name: string;
  readonly type: ParameterType;
  readonly label: string;
  readonly description?: string;
  /** Neither its value nor its default is given here. */
  readonly hidden: boolean;
  /** It is immutable, and the stack exists. */
  readonly locked: boolean;
  /** Where it gets its value if the user gives none. Absent if it has no value. */
  readonly source?: 'stack' | 'environment' | 'default';
  /** The file of that environment. */
  readonly environment?: string;
  /** The stack was given a value by name, and that environment takes its place. */
  readonly overridesStack: boolean;
  readonly required: boolean;
  /** What it gets if the user gives nothing. */
  readonly value?: string;
  readonly default?: string;
  readonly choices?: readonly string[];
  readonly range?: Bounds;
  readonly length?: Bounds;
  /** Each constraint, in words. */
  readonly rules: readonly string[];
}

export interface FormGroup {
  readonly label?: string;
  readonly description?: string;
  readonly fields: readonly FormField[];
}

export interface FormReport {
  readonly description?: string;
  readonly groups: readonly FormGroup[];
  readonly diagnostics: readonly Diagnostic[];
  /** The stack's own environments, which stay since the input has none. */
  readonly keptEnvironments: readonly string[];
  /** Whether the stack rolls back when an update fails. */
  readonly rollback: boolean;
  /** For the input: which of its files each name in them means. */
  readonly links?: StackInput['links'];
  /** For the input: the files that its template and environments lead to, themselves included. */
  readonly used?: readonly string[];
}

const MAX_PROBLEMS = 200;

const numberOf = (bound: Value | undefined): number | undefined =>
  isNumeric(bound) ? Number(toPlain(bound)) : undefined;

const ruleOf = (constraint: Constraint): string => constraint.description || constraintInWords(constraint);

function sourceOf(
  { name, default: fallback = null }: ParameterDefinition,
  { goal, root, givenParameters }: ParsedGoal,
): Pick<FormField, 'source' | 'environment'> {
  const isGiven = (givenParameters.get(name) ?? null) !== null;
  if (isGiven && goal.parameters.has(name)) return { source: 'stack' };
  if (isGiven || (root?.environment.parameterDefaults.get(name) ?? null) !== null)
    return { source: 'environment', environment: root?.environment.placeOf(name)?.file };
  return fallback === null ? {} : { source: 'default' };
}

function fieldOf(parameter: ParameterDefinition, parsedGoal: ParsedGoal, earlier: ParsedGoal | undefined): FormField {
  const { name, type, description, constraints } = parameter;
  const { environment } = parsedGoal.root ?? {};
  const value = parsedGoal.givenParameters.get(name) ?? undefined;
  const fallback = environment?.parameterDefaults.get(name) ?? parameter.default ?? undefined;
  const hidden =
    hasSecret(value ?? null) ||
    [parsedGoal, earlier].some(
      (each) =>
        each?.root?.template.parameters.get(name)?.hidden ||
        [...(each?.root?.environment.encryptedParamNames ?? [])].includes(name),
    );
  const shown = (each: Value | undefined): string | undefined => {
    if (hidden || each === undefined) return undefined;
    return typeof each === 'string' ? each : parameterText(parameter, each);
  };
  const limits = constraints.flatMap((each): object => {
    if (each.kind === 'allowed_values' && !hidden) return { choices: each.values.map(shown) };
    if (each.kind !== 'range' && each.kind !== 'length') return [];
    return { [each.kind]: { min: numberOf(each.min), max: numberOf(each.max) } };
  });
  const origin = sourceOf(parameter, parsedGoal);
  return {
    name,
    type,
    label: parameter.label ?? name,
    description,
    hidden,
    locked: parameter.immutable && (earlier?.root?.template.parameters.has(name) ?? false),
    ...origin,
    overridesStack: origin.source === 'environment' && value !== undefined && !!earlier?.goal.parameters.has(name),
    required: !origin.source && !parameter.tags.includes(OPTIONAL_TAG),
    value: shown(value ?? fallback),
    default: shown(fallback),
    ...Object.assign({}, ...limits),
    rules: constraints.filter(({ kind }) => !hidden || kind !== 'allowed_values').map(ruleOf),
  };
}

/** Fields that no group names come last. */
function grouped(fields: readonly FormField[], declared: Value | undefined): FormGroup[] {
  const left = new Map(fields.map((field) => [field.name, field]));
  const groups = (Array.isArray(declared) ? declared : []).filter(isMap).map((group): FormGroup => {
    const [label, description] = ['label', 'description'].map((key) => group.get(key)?.toString());
    const names = [group.get('parameters') ?? []].flat().map(String);
    const own = names.flatMap((name) => left.get(name) ?? []);
    for (const name of names) left.delete(name);
    return { label, description, fields: own };
  });
  return [...groups, { fields: [...left.values()] }].filter((group) => group.fields.length > 0);
}

export const formCommands = {
  form: query({
    summary: "Describes the parameters of an input, or of a stack's template. With a stack, they start from its values",
    // A new template could show the stack's hidden parameters.
    role: 'member',
    input: exactly({
      stack: ROOT_STACK,
      input: STACK_INPUT,
      loose: refined(TEXTS, { description: 'The files whose folders are not known.' }),
      unset: TEXTS,
      dropEnvironment: flag(),
    }),
    async run(context, { loose, unset, dropEnvironment, ...given }): Promise<FormReport> {
      const input = given.input && (await linked(given.input, loose));
      const stack = given.stack === undefined ? undefined : await requireStack(context, given.stack);
      const earlier = stack && (await presentGoal(context, stack));
      const files = input ?? (stack && (await presentInput(context, stack)));
      if (!files) throw new Refusal('invalid', 'A form needs a template or a stack.');
      const { parsedGoal, kept } = await goalOfInput(context, { ...files, unset, dropEnvironment }, stack);
      const { parameters, parameterGroups, description } = parsedGoal.root?.template ?? {};
      const fields = Array.from(parameters?.values() ?? [], (each) => fieldOf(each, parsedGoal, earlier));
      const found = input ? locate(parsedGoal.problems.slice(0, MAX_PROBLEMS), parsedGoal.goal.bundle.files) : [];
      return {
        description,
        groups: grouped(fields, parameterGroups),
        diagnostics: discreetDiagnostics(context.catalog, parsedGoal, found),
        keptEnvironments: kept.environments,
        rollback: stack?.rollback ?? false,
        links: input?.links,
        used: input && Object.keys(input.files),
      };
    },
  }),
};
