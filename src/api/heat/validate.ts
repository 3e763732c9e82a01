import type { ValidatedParameter, ValidatedTemplate } from '../../app/index.js';
import type { Constraint, ParameterType } from '../../template/index.js';
import { badRequest } from '../fault.js';
import type { Call, Route } from '../route.js';
import * as bodies from './bodies.js';
import * as shapes from './shapes.js';
import { submissionOf } from './submission.js';
import { inHeatsWords } from './wording.js';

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

function parameterDocument(parameter: ValidatedParameter): object {
  const { name, type, label, description, hidden, tags, constraints } = parameter;
  return {
    Type: CFN_TYPES[type],
    Description: description ?? '',
    NoEcho: String(hidden),
    Label: label ?? name,
    Default: parameter.default,
    Value: parameter.value,
    Tags: tags.length > 0 ? tags : undefined,
    ...Object.assign({}, ...constraints.map(cfnConstraint)),
    ConstraintDescription: constraints.flatMap((constraint) => constraint.description ?? []).join(' ') || undefined,
  };
}

function templateDocument({ description, parameters, parameterGroups, nested }: ValidatedTemplate): object {
  const inner = nested.map(
    ({ name, type, template }) => [name, { Type: type, ...templateDocument(template) }] as const,
  );
  return {
    Description: description ?? 'No description',
    Parameters: new Map(parameters.map((parameter) => [parameter.name, parameterDocument(parameter)])),
    ParameterGroups: parameterGroups,
    NestedParameters: inner.length > 0 ? new Map(inner) : undefined,
  };
}

/** Heat's code for a type whose service the cloud lacks. */
const NO_SERVICE = '99001';

async function validateTemplate(call: Call): Promise<object> {
  const isDeep = call.query.boolean('show_nested');
  const ignored = call.query.tags('ignore_errors') ?? [];
  const unknown = ignored.filter((code) => code !== NO_SERVICE);
  if (unknown.length > 0)
    throw badRequest(`Invalid codes in ignore_errors: ${unknown.join(', ')}. Allowed: ${NO_SERVICE}.`);
  const request = { submission: await submissionOf(call), isDeep, checksServices: ignored.length === 0 };
  const { template, environment, unavailable } = await call.run('validateSubmission', request).catch(inHeatsWords);
  const [lacking] = unavailable;
  if (lacking)
    throw badRequest(
      `HEAT-E${NO_SERVICE} ${lacking.type} needs the ${lacking.service} service, which this cloud lacks.`,
    );
  return { ...templateDocument(template), Environment: environment };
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
