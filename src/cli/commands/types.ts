import type { TypeSetting } from '../../app/index.js';
import type { PropertyReference, TypeReference } from '../../registry/type-reference.js';
import { loadInput } from '../../runtime/index.js';
import { isTemplateName } from '../../template/index.js';
import { withBackend } from '../backend.js';
import type { TemplateFlags } from '../options.js';
import { paint, print, printable, printJson, printTable } from '../output.js';

const ON_CHANGE = { update: 'updates in place', replace: 'replaces on change', refused: 'cannot change', depends: '' };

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

/** A template's path stands for itself. Otherwise only the environments are needed, and they take no template to read. */
async function settingOf(type: string, { environment = [], use }: TemplateFlags): Promise<[type: string, TypeSetting]> {
  const first = isTemplateName(type) ? type : environment[0];
  const { template, ...loaded } = first === undefined ? { template: type } : await loadInput(first, environment);
  return [isTemplateName(type) ? template : type, { ...loaded, use }];
}

export function types(type: string | undefined, flags: TemplateFlags): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    if (type !== undefined) {
      const reference = await stacks.describeType(...(await settingOf(type, flags)));
      return flags.json ? printJson(reference) : printReference(reference);
    }
    const all = await stacks.listTypes();
    if (flags.json) printJson(all);
    else
      printTable(
        ['TYPE', 'DESCRIPTION'],
        all.map(({ name, description }) => [name, description]),
      );
  });
}
