// A template that wraps one type: a parameter for each property, and an output for each attribute.

import { ANY_MAP } from '../../app/schema.js';
import type { KnownType } from '../../registry/catalog.js';
import { passThrough } from '../../registry/pass-through.js';
import type { Constraint, ParameterType, PropertySchema } from '../../template/index.js';
import type { Route } from '../route.js';
import { attributeDocuments } from './types.js';
import { CFN_TYPES, cfnConstraint } from './validate.js';

const PARAMETER_TYPES: Record<PropertySchema['kind'], ParameterType> = {
  string: 'string',
  integer: 'number',
  number: 'number',
  boolean: 'boolean',
  list: 'comma_delimited_list',
  map: 'json',
  any: 'json',
};

const STACK_ID = 'OS::stack_id';

const resourceNameOf = ({ handlers }: KnownType): string => handlers.type.replace(/^.*::/, '');

const plainConstraints = ({ constraints }: PropertySchema): Constraint[] =>
  constraints.filter(({ kind }) => kind !== 'custom');

function eachProperty(type: KnownType, make: (name: string, schema: PropertySchema) => object): Map<string, object> {
  const current = Object.entries(type.schemas).filter(([, schema]) => !schema.replacedBy);
  return new Map(current.map(([name, schema]) => [name, make(name, schema)]));
}

function eachAttribute(type: KnownType, make: (name: string, description?: string) => object): Map<string, object> {
  return new Map(Array.from(attributeDocuments(type), ([name, { description }]) => [name, make(name, description)]));
}

function cfnTemplate(type: KnownType): object {
  const resource = resourceNameOf(type);
  const properties = eachProperty(type, (name) => ({ Ref: name }));
  const outputs = eachAttribute(type, (name, Description) => ({
    Description,
    Value: { 'Fn::GetAtt': [resource, name] },
  }));
  return {
    HeatTemplateFormatVersion: '2012-12-12',
    Description: `A template that wraps ${type.handlers.type}.`,
    Parameters: eachProperty(type, (_name, schema) => ({
      Type: CFN_TYPES[schema.items?.kind === 'map' ? 'json' : PARAMETER_TYPES[schema.kind]],
      Description: schema.description,
      Default: schema.default,
      NoEcho: schema.secret,
      ...Object.assign({}, ...plainConstraints(schema).map(cfnConstraint)),
      ...(schema.kind === 'boolean' && { AllowedValues: ['True', 'true', 'False', 'false'] }),
    })),
    Resources: { [resource]: { Type: type.handlers.type, Properties: properties } },
    Outputs: outputs.set(STACK_ID, { Value: { Ref: resource } }),
  };
}

export const typeTemplateRoutes: Route[] = [
  {
    method: 'GET',
    path: '/resource_types/:type/template',
    summary: 'Gives a template that wraps a type',
    role: 'reader',
    query: ['template_type'],
    replies: { 200: ANY_MAP },
    handle: async (call) =>
      (call.query.oneOf('template_type', ['cfn', 'hot']) === 'hot' ? passThrough : cfnTemplate)(
        await call.run('getType', { type: call.parameter('type') }),
      ),
  },
];
