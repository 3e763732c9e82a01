// What the console needs to ask for a template's parameters. It reads no file but those that it is given.

import { posix } from 'node:path';
import { type ParsedGoal, Refusal } from '../../engine/index.js';
import { gather, type Source } from '../../loader/gather.js';
import { bundleOf, inputOf, isProgram, type StackInput } from '../../loader/input.js';
import { describeConstraint } from '../../registry/type-reference.js';
import {
  type Bundle,
  type Diagnostic,
  hasSecret,
  isMap,
  isNumeric,
  locate,
  type ParameterDefinition,
  type ParameterType,
  parameterText,
  toPlain,
  type Value,
} from '../../template/index.js';
import { query } from '../command.js';
import { goalOfInput, presentGoal } from '../goals/sources.js';
import { ROOT_STACK, STACK_INPUT } from '../inputs.js';
import { requireStack } from '../lookup.js';
import { exactly } from '../schema.js';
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
  /** An environment or the stack gives it a value. */
  readonly given: boolean;
  readonly required: boolean;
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
  /** For the input: which of its files each name in them means. */
  readonly links?: StackInput['links'];
  /** For the input: the files that its template and environments lead to, themselves included. */
  readonly used?: readonly string[];
}

const MAX_PROBLEMS = 200;

const numberOf = (bound: Value | undefined): number | undefined =>
  isNumeric(bound) ? Number(toPlain(bound)) : undefined;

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
  return {
    name,
    type,
    label: parameter.label ?? name,
    description,
    hidden,
    locked: parameter.immutable && (earlier?.root?.template.parameters.has(name) ?? false),
    given: value !== undefined,
    required: value === undefined && fallback === undefined,
    value: shown(value),
    default: shown(fallback),
    ...Object.assign({}, ...limits),
    rules: constraints
      .filter(({ kind }) => !hidden || kind !== 'allowed_values')
      .map((each) => each.description ?? describeConstraint(each)),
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

/** A browser gives chosen files without their folders, so a path may also mean the file with its last part. */
function amongOwnFiles(bundle: Bundle, used: Set<string>): Source {
  return {
    resolve({ name }, from) {
      const meanings = [
        bundle.links?.get(from)?.get(name),
        posix.join(posix.dirname(from), name),
        name,
        posix.basename(name),
      ];
      const file = meanings.find((each) => each !== undefined && bundle.files.has(each));
      if (file !== undefined) used.add(file);
      return file;
    },
    read: () => Promise.reject(new Error('it was not among the files')),
  };
}

/** The input with links between its files, and without the files that nothing uses. */
async function linked(input: StackInput): Promise<StackInput> {
  if (isProgram(input.template))
    throw new Refusal('not-supported', `${input.template} is a program. "convect synth" makes a template of it.`);
  const given = bundleOf(input);
  const used = new Set([given.template, ...given.environments]);
  const bundle = await gather(given, amongOwnFiles(given, used), () => {});
  return inputOf({ ...bundle, files: new Map([...bundle.files].filter(([name]) => used.has(name))) });
}

export const formCommands = {
  form: query({
    summary: "Describes the parameters of an input, or of a stack's template. With a stack, they start from its values",
    // A new template could show the stack's hidden parameters.
    role: 'member',
    input: exactly({ stack: ROOT_STACK, input: STACK_INPUT }),
    async run(context, given): Promise<FormReport> {
      const input = given.input && (await linked(given.input));
      const stack = given.stack === undefined ? undefined : await requireStack(context, given.stack);
      const earlier = stack && (await presentGoal(context, stack));
      const parsedGoal = input ? (await goalOfInput(context, input, stack)).parsedGoal : earlier;
      if (!parsedGoal) throw new Refusal('invalid', 'A form needs a template or a stack.');
      const { parameters, parameterGroups, description } = parsedGoal.root?.template ?? {};
      const fields = Array.from(parameters?.values() ?? [], (each) => fieldOf(each, parsedGoal, earlier));
      const found = input ? locate(parsedGoal.problems.slice(0, MAX_PROBLEMS), parsedGoal.goal.bundle.files) : [];
      return {
        description,
        groups: grouped(fields, parameterGroups),
        diagnostics: discreetDiagnostics(context.catalog, parsedGoal, found),
        links: input?.links,
        used: input && Object.keys(input.files),
      };
    },
  }),
};
