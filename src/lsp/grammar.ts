// The fixed keys of templates and environments, for completion, hover and the JSON Schema.

import { versions } from '../template/expressions/versions.js';
import { LIFECYCLE, type Path, type PropertySchemas, prop, schemasOf } from '../template/index.js';
import { CFN_WORDS, HOT_WORDS, type Words } from '../template/read/template.js';
import type { Source } from './source.js';

const HOT_VERSIONS = versions
  .filter(({ format }) => format === 'hot')
  .reverse()
  .flatMap(({ date, release }) => (release ? [date, release] : [date]));

const description = prop.any('What it is for.');
const condition = prop.any('It exists only where this condition holds.');
const bounds = { min: prop.number('The least that is allowed.'), max: prop.number('The most that is allowed.') };

const shared = (words: Words): Record<'top' | 'resource' | 'output', PropertySchemas> => ({
  top: schemasOf({
    [words.description]: description,
    [words.parameters]: prop.map('The values that a user gives, by name.'),
    [words.conditions]: prop.map('Named tests of the parameters.'),
    [words.resources]: prop.map('The things to make, by name.'),
    [words.outputs]: prop.map('The values to show, or to give to a parent stack, by name.'),
  }),
  resource: schemasOf({
    [words.type]: prop.string('A resource type, or the path or URL of a template.').required(),
    [words.provider]: prop.string('What stands for the type: a path, a URL, a published name or "builtin".'),
    [words.description]: description,
    [words.properties]: prop.map('The settings that its type takes.'),
    [words.metadata]: prop.map('Data that its guest can read.'),
    [words.dependsOn]: prop.any('The resource, or the list of resources, that must be complete first.'),
    [words.updatePolicy]: prop.map('How a change reaches its members.'),
    [words.deletionPolicy]: prop
      .string('What becomes of it when it leaves the stack.')
      .oneOf('Delete', 'Retain', 'Snapshot', ...(words === HOT_WORDS ? ['delete', 'retain', 'snapshot'] : [])),
    [words.condition]: condition,
  }),
  output: schemasOf({
    [words.value]: prop.any('What the output gives.').required(),
    [words.description]: description,
    [words.condition]: condition,
  }),
});

type Grammar = Record<'top' | 'parameter' | 'resource' | 'output', PropertySchemas>;

function grammar(words: Words, own: Omit<Grammar, 'output'>): Grammar {
  const { top, resource, output } = shared(words);
  return { top: { ...own.top, ...top }, parameter: own.parameter, resource: { ...resource, ...own.resource }, output };
}

export const HOT = grammar(HOT_WORDS, {
  top: schemasOf({
    heat_template_version: prop
      .string('The version of the language.')
      .required()
      .oneOf(...HOT_VERSIONS),
    parameter_groups: prop.any('How a form groups and orders the parameters.'),
  }),
  parameter: schemasOf({
    type: prop
      .string('The kind of value.')
      .required()
      .oneOf('string', 'number', 'boolean', 'comma_delimited_list', 'json'),
    label: prop.any('Its name in a form.'),
    description,
    default: prop.any('Its value where none is given.'),
    hidden: prop.boolean('Keeps its value secret.'),
    immutable: prop.boolean('Refuses a change to its value.'),
    tags: prop.list('Labels for tools.'),
    schema: prop.any('Accepted, and not used.').deprecated('Use constraints.'),
    constraints: prop.list(
      'The rules that its value must keep to.',
      prop.object('One rule.', {
        length: prop.object('Bounds its length.', bounds),
        range: prop.object('Bounds a number.', bounds),
        modulo: prop.object('Allows the offset plus any multiple of the step.', {
          step: prop.number('The distance between allowed numbers.'),
          offset: prop.number('One allowed number.'),
        }),
        allowed_values: prop.list('The only values that are allowed.'),
        allowed_pattern: prop.string('A regular expression that must match the whole value.'),
        custom_constraint: prop.string('A named check, such as ip_addr or nova.flavor.'),
        description: prop.any('The message when the rule is broken.'),
      }),
    ),
  }),
  resource: {
    ...schemasOf({ external_id: prop.string('The id of something that exists, to use and never change.') }),
    lifecycle: {
      ...prop.map('Rules for its updates and its deletion. Heat does not have this.').schema,
      members: LIFECYCLE,
    },
  },
});

const CFN = grammar(CFN_WORDS, {
  top: schemasOf({ Mappings: prop.map('Tables for Fn::FindInMap, by name.') }),
  parameter: schemasOf({
    Type: prop.string('The kind of value.').oneOf('String', 'Number', 'Boolean', 'CommaDelimitedList', 'Json'),
    Label: prop.any('Its name in a form.'),
    Description: description,
    Default: prop.any('Its value where none is given.'),
    NoEcho: prop.boolean('Keeps its value secret.'),
    AllowedValues: prop.list('The only values that are allowed.'),
    AllowedPattern: prop.string('A regular expression that must match the whole value.'),
    MinLength: bounds.min,
    MaxLength: bounds.max,
    MinValue: bounds.min,
    MaxValue: bounds.max,
    ConstraintDescription: prop.any('The message when a rule is broken.'),
  }),
  resource: schemasOf({ CreationPolicy: prop.map('The signals that its create waits for.') }),
});

const ENVIRONMENT = schemasOf({
  parameters: prop.map('Values for the parameters of the root template.'),
  parameter_defaults: prop.map('Defaults for the parameters of templates at every depth.'),
  resource_registry: prop.map('The templates or other types that stand for types.'),
  parameter_merge_strategies: prop.map('How a value joins that of an earlier environment.'),
  encrypted_param_names: prop.list('Parameters to keep secret.'),
  event_sinks: prop.list('Where events are sent.'),
});

/** The keys of the entry that holds this path, and the path from there. */
export function grammarAt(source: Source, path: Path): { schemas: PropertySchemas; rest: Path } {
  if (source.isEnvironment) return { schemas: ENVIRONMENT, rest: path };
  const { words } = source;
  const { top, parameter, resource, output } = words === CFN_WORDS ? CFN : HOT;
  const entries = { [words.parameters]: parameter, [words.resources]: resource, [words.outputs]: output };
  const section = String(path[0]);
  const entry = path.length >= 2 && Object.hasOwn(entries, section) && entries[section];
  return entry ? { schemas: entry, rest: path.slice(2) } : { schemas: top, rest: path };
}
