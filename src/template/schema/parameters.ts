// Gives a template's parameters their values.

import { type Place, type Report, within } from '../diagnostics/diagnostic.js';
import { errorAt, problemOf, quote } from '../diagnostics/fault.js';
import { suggest } from '../diagnostics/suggest.js';
import { secretIf } from '../functions/arguments.js';
import { percentEncode } from '../functions/network.js';
import type { ParameterDefinition, Template } from '../model.js';
import { pythonJson } from '../values/json-text.js';
import { pythonText } from '../values/python.js';
import { hasSecret, MASK, Secret, UNKNOWN, type Unknown, unwrap, type Value, type ValueMap } from '../values/value.js';
import { inStep } from '../work/budget.js';
import { checkConstraints, type Lookup, lookupsOf } from './check-constraint.js';
import { parameterConversions, providerConversions } from './conversion.js';

export interface Binding {
  readonly template: Template;
  readonly given: ValueMap;
  /** The environment's `parameter_defaults`. */
  readonly defaults: ValueMap;
  /** What becomes of a parameter with no value. */
  readonly missing: 'error' | 'unknown';
  /** Where a given value, or one of `defaults`, was written. */
  readonly placeOf: (name: string) => Place | undefined;
  readonly report: Report;
  /** The given values are the properties of a resource that the template provides. */
  readonly asProperties?: boolean;
}

/** Tags for a provider's parameter. The first takes a property's value unconverted; the second makes it null if none is given. */
export const AS_GIVEN_TAG = 'convect:as-given';
export const OPTIONAL_TAG = 'convect:optional';
/** Where no property gives it, a provider's parameter takes the value of its namesake in the template that uses it. */
export const INHERITED_TAG = 'convect:inherited';

interface Source {
  readonly value: Value;
  readonly place: Place;
  readonly isProperty?: boolean;
}

function defaultOf({ default: value, place }: ParameterDefinition, format: Template['format']): Source | undefined {
  return value === undefined ? undefined : { value, place: within(place, format === 'hot' ? 'default' : 'Default') };
}

function conform(definition: ParameterDefinition, { value, place, isProperty }: Source, report: Report): Value {
  if (value === UNKNOWN) return UNKNOWN;
  const { name, type, hidden, constraints, tags } = definition;
  try {
    const convert = (isProperty ? providerConversions : parameterConversions)[type];
    const converted = isProperty && tags.includes(AS_GIVEN_TAG) ? unwrap(value) : convert(unwrap(value));
    checkConstraints(constraints, converted);
    return secretIf(hidden || value instanceof Secret, converted);
  } catch (error) {
    const prefix = `${isProperty ? 'Property' : 'Parameter'} ${quote(name)}: `;
    report(problemOf(error, place, prefix, hidden || hasSecret(value)));
    return UNKNOWN;
  }
}

/** A default must keep to the constraints, other than custom ones, even where it is not used. */
export function checkDefault(definition: ParameterDefinition, format: Template['format'], report: Report): void {
  const source = defaultOf(definition, format);
  const constraints = definition.constraints.filter(({ kind }) => kind !== 'custom');
  if (source && (constraints.length > 0 || definition.type === 'comma_delimited_list')) {
    conform({ ...definition, constraints }, source, report);
  }
}

function sourceOf(definition: ParameterDefinition, binding: Binding): Source | undefined {
  const { name } = definition;
  const place = (): Place => binding.placeOf(name) ?? definition.place;
  const value = binding.given.get(name);
  const isNullAValue = binding.asProperties && !definition.tags.includes(OPTIONAL_TAG);
  if (value !== undefined && (isNullAValue || unwrap(value) !== null)) {
    return { value, place: place(), isProperty: binding.asProperties };
  }
  const fallback = binding.defaults.get(name) ?? null;
  return unwrap(fallback) === null
    ? defaultOf(definition, binding.template.format)
    : { value: fallback, place: place() };
}

/** Converts and checks the values. One that is faulty or missing becomes UNKNOWN. */
export const bindParameters = (binding: Binding): ReturnType<typeof bind> => inStep(() => bind(binding));

function bind(binding: Binding): { values: Map<string, Value>; lookups: Lookup[] } {
  const { template, placeOf, report, asProperties } = binding;
  const noun = asProperties ? 'property' : 'parameter';
  for (const name of binding.given.keys()) {
    if (template.parameters.has(name)) continue;
    const place = { ...(placeOf(name) ?? { file: template.file, path: [] }), atKey: true };
    const problem = errorAt(place, `Unknown ${noun} ${quote(name)}`, suggest(name, template.parameters.keys()));
    report({ ...problem, code: asProperties ? 'unknown-property' : 'unknown-parameter' });
  }
  const values = new Map<string, Value>();
  const lookups: Lookup[] = [];
  for (const [name, definition] of template.parameters) {
    const source = sourceOf(definition, binding);
    if (!source && binding.missing === 'error' && definition.tags.includes(OPTIONAL_TAG)) {
      values.set(name, null);
      continue;
    }
    const value = source ? conform(definition, source, report) : UNKNOWN;
    values.set(name, value);
    if (source) for (const lookup of lookupsOf(definition.constraints, value, source.place)) lookups.push(lookup);
    else if (binding.missing === 'error') {
      const place = (asProperties && placeOf(name)) || { ...definition.place, atKey: true };
      report({ ...errorAt(place, `The ${noun} ${quote(name)} needs a value`), code: 'missing-parameter' });
    }
  }
  return { values, lookups };
}

/** A parameter's value as Heat shows it in a stack. */
export function parameterText({ type, hidden }: ParameterDefinition, value: Value): string {
  if (hidden || hasSecret(value)) return MASK;
  if (type === 'json') return pythonJson(value);
  return Array.isArray(value) ? value.map(pythonText).join(',') : pythonText(value);
}

export function stackArn(stack: { readonly id: string; readonly name: string; readonly projectId: string }): string {
  const [project, name, id] = [stack.projectId, stack.name, stack.id].map((part) => percentEncode(part));
  return `arn:openstack:heat::${project}:stacks/${name}/${id}`;
}

export interface StackIdentity {
  readonly id: string | Unknown;
  readonly name: string;
  readonly projectId: string;
  readonly region?: string;
}

/** What Heat always answers for `AWS::Region`. */
const DEFAULT_REGION = 'ap-southeast-1';

/** The parameters that every stack has, but for those that the template declares itself. */
export function pseudoParameters(
  template: Template,
  { id, name, projectId, region }: StackIdentity,
): Map<string, Value> {
  const values: Record<string, Value> =
    template.format === 'hot'
      ? { 'OS::stack_id': id, 'OS::stack_name': name, 'OS::project_id': projectId }
      : {
          'AWS::StackId': id === UNKNOWN ? UNKNOWN : stackArn({ id, name, projectId }),
          'AWS::StackName': name,
          'AWS::Region': region ?? DEFAULT_REGION,
        };
  return new Map(Object.entries(values).filter(([key]) => !template.parameters.has(key)));
}
