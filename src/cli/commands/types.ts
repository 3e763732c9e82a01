import { loadPlugins } from '../../runtime/plugins.js';
import { catalogWith } from '../../runtime/runtime.js';
import { type PropertyReference, type TypeReference, typeReference } from '../../runtime/type-reference.js';
import { suggest } from '../../template/index.js';
import type { CommonFlags } from '../options.js';
import { paint, print, printable, printJson, printTable } from '../output.js';

const ON_CHANGE = { update: 'updates in place', replace: 'replaces on change', refused: 'cannot change' };

function propertyLines({
  name,
  type,
  description,
  required,
  default: fallback,
  on_change,
  constraints,
  deprecated,
}: PropertyReference): string[] {
  const facts = [
    type,
    required && 'required',
    fallback !== undefined && `default ${JSON.stringify(fallback)}`,
    ...constraints,
    !name.includes('.') && ON_CHANGE[on_change],
  ];
  return [
    `  ${name} (${facts.filter(Boolean).join('; ')})`,
    `      ${description}${deprecated ? ` Deprecated: ${deprecated}` : ''}`,
  ];
}

function printReference({ name, description, source, deprecated, properties, attributes }: TypeReference): void {
  print(paint('bold', printable(name)));
  const lines = [
    description,
    `Resolves from: ${source}`,
    ...(deprecated ? [`Deprecated: ${deprecated}`] : []),
    ...(properties.length > 0 ? ['', 'Properties:', ...properties.flatMap(propertyLines)] : []),
    ...(attributes.length > 0 ? ['', 'Attributes:'] : []),
    ...attributes.map(
      (attribute) => `  ${attribute.name}${attribute.type ? ` (${attribute.type})` : ''}: ${attribute.description}`,
    ),
  ];
  print(printable(lines.join('\n')));
}

export async function types(type: string | undefined, flags: CommonFlags): Promise<void> {
  const known = catalogWith(await loadPlugins(flags.plugins)).types;
  if (type === undefined) {
    const all = [...known.keys()]
      .sort()
      .map((name) => ({ name, description: known.get(name)?.handlers.description ?? '' }));
    return flags.json
      ? printJson(all)
      : printTable(
          ['TYPE', 'DESCRIPTION'],
          all.map(({ name, description }) => [name, description]),
        );
  }
  const found = known.get(type);
  if (!found) throw new Error(`The resource type "${type}" is not known. ${suggest(type, known.keys()) ?? ''}`.trim());
  if (flags.json) printJson(typeReference(found));
  else printReference(typeReference(found));
}
