// The type of every resource that a template provides: its parameters are properties and its outputs attributes.
import { type CompositeState, defineResource, innerAttribute, isInnerAttribute } from '../../plugin/index.js';
import {
  AS_GIVEN_TAG,
  OPTIONAL_TAG,
  type Problem,
  ProblemError,
  selectPath,
  type Template,
  UNKNOWN,
  type Value,
} from '../../template/index.js';
import { type KnownType, knownType } from './catalog.js';

function nestedOutput({ nested, name: resource }: CompositeState<unknown>, output: string): Value | undefined {
  try {
    return nested.output(output);
  } catch (error) {
    throw error instanceof ProblemError
      ? new ProblemError({ ...error.problem, failedIn: { resource, output } })
      : error;
  }
}

function attribute(state: CompositeState<unknown>, name: string, path: readonly Value[]): Value {
  const { nested } = state;
  const output = nestedOutput(state, name);
  if (output !== undefined) return selectPath(output, path) ?? null;
  if (!isInnerAttribute(name)) throw new Error(`The nested template has no output "${name}".`);
  return innerAttribute(nested, name, path);
}

export const PROVIDER: KnownType = knownType(
  defineResource({
    type: 'template',
    description: 'A nested stack, made from a template.',
    properties: {},
    local: true,
    composite: {
      // The engine knows which file the type resolved to, and makes the goal itself.
      goal: () => UNKNOWN,
      attribute,
      reference: ({ nested }) => nested.output('OS::stack_id') ?? nested.arn,
    },
  }),
);

export function providesAttribute(template: Template, name: string): boolean {
  return template.outputs.has(name) || isInnerAttribute(name);
}

const FITTING_TYPES: Record<string, readonly string[]> = {
  string: ['string'],
  integer: ['number', 'string'],
  number: ['number', 'string'],
  boolean: ['boolean', 'string'],
  list: ['comma_delimited_list'],
  map: [],
};

/** Why a template cannot stand for a type. A `json` parameter takes any property. */
export function misfits(template: Template, type: KnownType, hasDefault: (parameter: string) => boolean): Problem[] {
  const name = type.handlers.type;
  const problems: Problem[] = [];
  if (type.handlers.open) return problems;
  for (const [property, schema] of Object.entries(type.schemas)) {
    const parameter = template.parameters.get(property);
    const fitting = FITTING_TYPES[schema.kind];
    if (!parameter && schema.required) {
      const message = `This template cannot stand for ${name}: it has no parameter for the required property "${property}".`;
      problems.push({
        severity: 'error',
        file: template.file,
        path: [template.format === 'cfn' ? 'Parameters' : 'parameters'],
        atKey: true,
        message,
      });
    } else if (
      parameter &&
      parameter.type !== 'json' &&
      !parameter.tags.includes(AS_GIVEN_TAG) &&
      fitting &&
      !fitting.includes(parameter.type)
    ) {
      const message = `The parameter "${property}" is a ${parameter.type}, but that property of ${name} is a ${schema.kind}.`;
      problems.push({ severity: 'error', ...parameter.place, atKey: true, message });
    }
  }
  for (const parameter of template.parameters.values()) {
    if (
      parameter.default !== undefined ||
      parameter.tags.includes(OPTIONAL_TAG) ||
      Object.hasOwn(type.schemas, parameter.name) ||
      hasDefault(parameter.name)
    )
      continue;
    const message = `This template cannot stand for ${name}: it requires "${parameter.name}", which that type does not have.`;
    problems.push({
      severity: 'error',
      ...parameter.place,
      atKey: true,
      message,
      suggestion: 'Give the parameter a default.',
    });
  }
  return problems;
}
