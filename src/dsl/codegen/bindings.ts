// A type's schemas as TypeScript: the interfaces of its properties and attributes, and its constructor.
import type { ResourceType } from '../../plugin/index.js';
import type { PropertySchema, PropertySchemas } from '../../template/index.js';
import { commentOf, keyOf, quoted } from './code.js';

export interface Described {
  readonly handlers: Pick<ResourceType, 'description' | 'deprecated' | 'attributes' | 'open'>;
  readonly schemas: PropertySchemas;
}

const ATTRIBUTE_TYPES = {
  string: 'string',
  integer: 'number',
  boolean: 'boolean',
  list: 'Anything[]',
  map: 'Record<string, Anything>',
};
const SCALAR_TYPES = { string: 'Text', integer: 'Numeric', number: 'Numeric', boolean: 'Flag', any: 'Data' };
const INPUT_TYPES = ['Anything', 'Data', 'Flag', 'List', 'Mapping', 'Members', 'Numeric', 'OneOf', 'Text'];

/** The strings that a property may be, where there is such a list. */
export function choicesOf({ kind, constraints }: PropertySchema): string[] | undefined {
  const values = constraints.find((each) => each.kind === 'allowed_values')?.values;
  return kind === 'string' && values?.length && values.every((each) => typeof each === 'string')
    ? [...values]
    : undefined;
}

/** One with an old name may be given under that. */
export const isRequired = (name: string, schemas: PropertySchemas): boolean =>
  schemas[name]?.required === true &&
  schemas[name].default === undefined &&
  !Object.values(schemas).some(({ replacedBy }) => replacedBy === name);

function typeOf(schema: PropertySchema, indent: string): string {
  const { kind, items, members } = schema;
  const choices = choicesOf(schema);
  if (choices) return `OneOf<${choices.map(quoted).join(' | ')}>`;
  if (kind === 'list') return items ? `List<${typeOf(items, indent)}>` : 'List';
  if (kind === 'map') return members ? `Members<${membersOf(members, indent)}>` : 'Mapping';
  return SCALAR_TYPES[kind];
}

const block = (lines: readonly string[], indent: string): string =>
  `{\n${lines.map((line) => `${indent}  ${line};\n`).join('')}${indent}}`;

function membersOf(schemas: PropertySchemas, indent = ''): string {
  const lines = Object.entries(schemas).map(([name, schema]) => {
    const { description, replacedBy, deprecated = replacedBy && `Use ${replacedBy}.` } = schema;
    const comment = commentOf(deprecated ? `@deprecated ${deprecated}` : description);
    return `${comment}${keyOf(name)}${isRequired(name, schemas) ? '' : '?'}: ${typeOf(schema, `${indent}  `)}`;
  });
  return lines.length > 0 ? block(lines, indent) : 'Record<string, never>';
}

/** Collects the declarations of one file. Types with the same properties or attributes share them. */
export class Bindings {
  private readonly aliases = new Map<string, string>();

  private alias(name: string, text: string): string {
    if (!this.aliases.has(text)) this.aliases.set(text, name);
    return this.aliases.get(text) ?? name;
  }

  /** The call that makes the constructor, and its comment. `type` is an expression. */
  add(name: string, type: string, { handlers, schemas }: Described): { comment: string; call: string } {
    const attributes = Object.entries(handlers.attributes ?? {});
    const lines = attributes.map(
      ([key, { kind, description = '' }]) =>
        `${commentOf(description)}${keyOf(key)}: ${kind ? ATTRIBUTE_TYPES[kind] : 'Anything'}`,
    );
    if (!attributes.some(([key]) => key === 'show')) lines.push('show: Anything');
    const shapes = attributes.flatMap(([key, { kind, secret }]) => {
      if (kind === undefined || kind === 'list' || kind === 'map') return [];
      return `${keyOf(key)}: '${secret && kind === 'string' ? 'secret' : ATTRIBUTE_TYPES[kind]}'`;
    });
    const properties = handlers.open ? 'Record<string, Data>' : membersOf(schemas);
    const types = [this.alias(`${name}Properties`, properties), this.alias(`${name}Attributes`, block(lines, ''))];
    return {
      comment: commentOf(`${handlers.description} ${handlers.deprecated ? `@deprecated ${handlers.deprecated}` : ''}`),
      call: `resourceType<${types.join(', ')}>(${type}${shapes.length > 0 ? `, { ${shapes.join(', ')} }` : ''})`,
    };
  }

  /** The file, which imports the types of inputs and `resourceType` from the given modules. */
  text(inputs: string, resource: string, constructors: string): string {
    const aliases = Array.from(this.aliases, ([text, name]) => `export type ${name} = ${text};\n`).join('');
    const code = aliases.replace(/\/\*\*.*?\*\//g, '');
    const used = INPUT_TYPES.filter((name) => new RegExp(`[ <]${name}[<>;[]`).test(code));
    const imports = `import type { ${used.join(', ')} } from '${inputs}';\nimport { resourceType } from '${resource}';`;
    return `${imports}\n\n${aliases}\n${constructors}\n`;
  }
}
