import { type Layout, type Plan, type PlannedStack, validate } from '../../engine/index.js';
import {
  type Constraint,
  hasUnknown,
  isMap,
  isTemplateName,
  MASK,
  mask,
  type ParameterDefinition,
  type ParameterType,
  type Problem,
  type Value,
  type ValueMap,
} from '../../template/index.js';
import { badRequest } from '../fault.js';
import type { Call, Route } from '../route.js';
import * as bodies from './bodies.js';
import * as shapes from './shapes.js';
import { environmentDocument } from './stack-contents.js';
import { parsedGoalOf } from './submission.js';
import { isAvailable } from './types.js';
import { refusalOf } from './wording.js';

export const CFN_TYPES: Record<ParameterType, string> = {
  string: 'String',
  number: 'Number',
  boolean: 'Boolean',
  comma_delimited_list: 'CommaDelimitedList',
  json: 'Json',
};

/** A constraint as members of a CloudFormation-style parameter. */
export function cfnConstraint(constraint: Constraint): object {
  switch (constraint.kind) {
    case 'length':
      return { MinLength: constraint.min, MaxLength: constraint.max };
    case 'range':
      return { MinValue: constraint.min, MaxValue: constraint.max };
    case 'modulo':
      return { Step: constraint.step, Offset: constraint.offset };
    case 'allowed_values':
      return { AllowedValues: constraint.values };
    case 'allowed_pattern':
      return { AllowedPattern: constraint.pattern };
    case 'custom':
      return { CustomConstraint: constraint.name };
  }
}

function parameterDocument(
  parameter: ParameterDefinition,
  fallback: Value | undefined,
  given: Value | undefined,
): object {
  const { name, type, label, description, hidden, tags, constraints } = parameter;
  return {
    Type: CFN_TYPES[type],
    Description: description ?? '',
    NoEcho: String(hidden),
    Label: label ?? name,
    Default: fallback ?? parameter.default,
    Value: given === undefined || given === null ? undefined : hidden ? MASK : mask(given),
    Tags: tags.length > 0 ? tags : undefined,
    ...Object.assign({}, ...constraints.map(cfnConstraint)),
    ConstraintDescription: constraints.flatMap((constraint) => constraint.description ?? []).join(' ') || undefined,
  };
}

function layoutDocument({ template, parsedGoal, goal }: Layout): object {
  const defaults = parsedGoal.root?.environment.parameterDefaults;
  const given = goal ? (isMap(goal.parameters) ? goal.parameters : undefined) : parsedGoal.givenParameters;
  const parameters = Array.from(template.parameters, ([name, parameter]) => {
    const value = given?.get(name);
    return [
      name,
      parameterDocument(parameter, defaults?.get(name), value !== undefined && hasUnknown(value) ? undefined : value),
    ] as const;
  });
  return {
    Description: template.description ?? 'No description',
    Parameters: new Map(parameters),
    ParameterGroups: template.parameterGroups,
  };
}

function nestedDocuments({ layout, items }: PlannedStack): object {
  // One member speaks for a group.
  const shown = layout?.goal?.members ? items.slice(0, 1) : items;
  const nested = shown.flatMap(({ name, type, nested: inner }) =>
    inner?.layout ? [[name, { Type: type, ...layoutDocument(inner.layout), ...nestedDocuments(inner) }] as const] : [],
  );
  return nested.length > 0 ? { NestedParameters: new Map(nested) } : {};
}

/** Heat's code for a type whose service the cloud lacks. */
const NO_SERVICE = '99001';

async function checkServices(call: Call, plan: Plan): Promise<void> {
  for (const name of new Set(Array.from(plan.items(), ({ item }) => item.resolvedType))) {
    const type = call.runtime.catalog.types.get(name);
    if (type && !(await isAvailable(call, type)))
      throw badRequest(
        `HEAT-E${NO_SERVICE} ${name} needs the ${type.handlers.service} service, which this cloud lacks.`,
      );
  }
}

/** Heat's validation does not hold a nested template's resources to their properties' names. A create does. */
const isTolerated = ({ severity, via, message }: Problem): boolean =>
  severity !== 'error' || (via !== undefined && message.startsWith('Unknown property '));

/** As in Heat, the registry also lists the files that the template uses as types. */
function validatedEnvironment(layout: Layout): ValueMap {
  const environment = environmentDocument(layout);
  const files = Array.from(layout.template.resources.values(), ({ type }) => type).filter(isTemplateName);
  const registry = environment.get('resource_registry') as ValueMap;
  environment.delete('encrypted_param_names');
  return environment.set('resource_registry', new Map([...files.map((file) => [file, file] as const), ...registry]));
}

async function validateTemplate(call: Call): Promise<object> {
  const isDeep = call.query.boolean('show_nested');
  const ignored = call.query.tags('ignore_errors') ?? [];
  const unknown = ignored.filter((code) => code !== NO_SERVICE);
  if (unknown.length > 0)
    throw badRequest(`Invalid codes in ignore_errors: ${unknown.join(', ')}. Allowed: ${NO_SERVICE}.`);
  const plan = await validate(call.runtime.catalog, await parsedGoalOf(call));
  const { layout } = plan.root;
  if (!plan.problems.every(isTolerated) || !layout) throw refusalOf(plan);
  if (ignored.length === 0) await checkServices(call, plan);
  return {
    ...layoutDocument(layout),
    ...(isDeep && nestedDocuments(plan.root)),
    Environment: validatedEnvironment(layout),
  };
}

export const validateRoutes: Route[] = [
  {
    method: 'POST',
    path: '/validate',
    summary: 'Checks a template, and describes its parameters',
    body: bodies.TEMPLATE,
    replies: { 200: shapes.VALIDATION },
    role: 'reader',
    query: ['show_nested', 'ignore_errors'],
    handle: validateTemplate,
  },
];
