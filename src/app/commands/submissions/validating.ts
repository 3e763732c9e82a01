// Heat's validation of a submission, and the types that the user's cloud can make.
import { type KnownType, type Layout, type PlannedStack, Refusal, validate } from '../../../engine/index.js';
import { builtinTypes } from '../../../registry/shipped.js';
import {
  hasUnknown,
  isMap,
  isTemplateName,
  MASK,
  mask,
  type ParameterDefinition,
  type Problem,
  secret,
  type Value,
  type ValueMap,
} from '../../../template/index.js';
import { type Context, query } from '../../command.js';
import { goalOfSubmission, SUBMISSION } from '../../goals/submission.js';
import { exactly, flag, text } from '../../schema.js';
import { invalidGoal, prepareRefusal } from '../../secrets/diagnostics.js';
import { environmentOf } from '../records/contents.js';

export interface ValidatedParameter extends Omit<ParameterDefinition, 'place'> {
  /** Absent if none was given. A hidden one is masked. */
  readonly value?: Value;
}

export interface ValidatedTemplate {
  readonly description: string | undefined;
  readonly parameters: readonly ValidatedParameter[];
  readonly parameterGroups: Value | undefined;
  readonly nested: readonly { readonly name: string; readonly type: string; readonly template: ValidatedTemplate }[];
}

export interface Validation {
  readonly template: ValidatedTemplate;
  readonly environment: ValueMap;
  /** The types that the template uses, and whose services the cloud lacks. */
  readonly unavailable: readonly { readonly type: string; readonly service: string }[];
}

function parametersOf({ template, parsedGoal, goal }: Layout): ValidatedParameter[] {
  const defaults = parsedGoal.root?.environment.parameterDefaults;
  const given = goal ? (isMap(goal.parameters) ? goal.parameters : undefined) : parsedGoal.givenParameters;
  return Array.from(template.parameters.values(), ({ place: _, ...parameter }): ValidatedParameter => {
    const { name, hidden } = parameter;
    const value: Value = given?.get(name) ?? null;
    const fallback: Value | undefined = defaults?.get(name) ?? parameter.default;
    return {
      ...parameter,
      default: hidden && fallback !== undefined ? secret(fallback) : fallback,
      value: value === null || hasUnknown(value) ? undefined : hidden ? MASK : mask(value),
    };
  });
}

function describe(layout: Layout, items: PlannedStack['items']): ValidatedTemplate {
  const { description, parameterGroups } = layout.template;
  // One member speaks for a group.
  const nested = (layout.goal?.members ? items.slice(0, 1) : items).flatMap(({ name, type, nested: inner }) =>
    inner?.layout ? { name, type, template: describe(inner.layout, inner.items) } : [],
  );
  return { description, parameters: parametersOf(layout), parameterGroups, nested };
}

/** Heat's validation does not hold a nested template's resources to their properties' names. A create does. */
const isTolerated = ({ severity, via, code }: Problem): boolean =>
  severity !== 'error' || (via !== undefined && code === 'unknown-property');

/** As in Heat, the registry also lists the files that the template uses as types. */
function validatedEnvironment(layout: Layout): ValueMap {
  const environment = environmentOf(layout);
  const files = Array.from(layout.template.resources.values(), ({ type }) => type).filter(isTemplateName);
  const registry = environment.get('resource_registry') as ValueMap;
  environment.delete('encrypted_param_names');
  return environment.set('resource_registry', new Map([...files.map((file) => [file, file] as const), ...registry]));
}

async function unavailableAmong(
  { catalog, access }: Context,
  names: Iterable<string>,
): Promise<Validation['unavailable']> {
  const unavailable: { type: string; service: string }[] = [];
  for (const type of new Set(names)) {
    const service = catalog.types.get(type)?.handlers.service;
    if (service && !(await (await access.caller()).cloud.hasService(service))) unavailable.push({ type, service });
  }
  return unavailable;
}

export const validationCommands = {
  validateSubmission: query({
    summary: 'Checks a submission, and describes its parameters',
    input: exactly(
      { submission: SUBMISSION, isDeep: flag('Also describe nested templates.'), checksServices: flag() },
      'submission',
    ),
    async run(context, { submission, isDeep, checksServices }): Promise<Validation> {
      const plan = await validate(context.catalog, await goalOfSubmission(context, submission));
      await prepareRefusal(context.catalog, plan);
      const { layout, items } = plan.root;
      if (!plan.problems.every(isTolerated) || !layout) throw invalidGoal(context.catalog, plan);
      const types = checksServices ? plan.items().map(({ item }) => item.resolvedType) : [];
      return {
        template: describe(layout, isDeep ? items : []),
        environment: validatedEnvironment(layout),
        unavailable: await unavailableAmong(context, types),
      };
    },
  }),

  availableTypes: query({
    summary: "Gives the built-in types whose services the user's cloud has",
    input: exactly({}),
    async run(context): Promise<KnownType[]> {
      const types = builtinTypes(context.catalog);
      const unavailable = new Set((await unavailableAmong(context, types.keys())).map(({ type }) => type));
      return [...types].flatMap(([name, known]) => (unavailable.has(name) ? [] : known));
    },
  }),

  getType: query({
    summary: 'Gives the schemas of a built-in type',
    input: exactly({ type: text() }, 'type'),
    async run({ catalog }, { type }): Promise<KnownType> {
      const known = builtinTypes(catalog).get(type);
      if (!known) throw new Refusal('not-found', `The Resource Type (${type}) could not be found.`);
      return known;
    },
  }),
};
