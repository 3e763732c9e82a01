import type { KnownType } from '../engine/index.js';
import {
  OPTIONAL_TAG,
  type ParameterType,
  type PropertyKind,
  type PropertySchema,
  type Template,
} from '../template/index.js';

const KINDS: Record<ParameterType, PropertyKind> = {
  string: 'string',
  number: 'number',
  boolean: 'boolean',
  comma_delimited_list: 'list',
  json: 'map',
};

/** A template described as a type: its parameters as properties and its outputs as attributes. It has no handlers. */
export function typeOfTemplate(type: string, template: Template): KnownType {
  const schemas = Array.from(
    template.parameters.values(),
    ({ name, type: kind, description = '', constraints, hidden, tags, default: fallback }) => {
      const required = fallback === undefined && !tags.includes(OPTIONAL_TAG);
      const schema: PropertySchema = {
        kind: KINDS[kind],
        description,
        constraints,
        required,
        updatable: true,
        secret: hidden,
        default: hidden ? undefined : fallback,
      };
      return [name, schema];
    },
  );
  const outputs = [...template.outputs.values()].filter(({ name }) => name !== 'OS::stack_id' && name !== 'show');
  const attributes = Object.fromEntries(
    outputs.map(({ name, description }) => [name, { description, ofMembers: true as const }]),
  );
  return {
    handlers: { type, description: template.description ?? '', properties: {}, attributes },
    schemas: Object.fromEntries(schemas),
    policySchemas: undefined,
  };
}
