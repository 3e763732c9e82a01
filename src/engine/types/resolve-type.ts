// From a type's name to what stands for it. The first match wins: the resource's `provider`, the environment's
// registry, published templates, then the catalog.
import {
  isTemplateName,
  linkedName,
  type Place,
  type Problem,
  type Report,
  type ResourceDefinition,
  suggest,
  type Template,
} from '../../template/index.js';
import { type Layout, placeOfMember } from '../model/layout.js';
import { hiddenValuesOf, safeReason } from '../model/secrets.js';
import type { Catalog, KnownType } from './catalog.js';
import { misfits, PROVIDER } from './provider.js';

export interface ResolvedType {
  readonly known: KnownType;
  /** For a provider. */
  readonly template?: Template;
  /** For a provider: the type in the catalog that it stands for. */
  readonly facade?: KnownType;
  /** For a published provider: where it came from. */
  readonly origin?: string;
  /** What the nested stack must pass over, so that a provider that uses its own type gets the next one down. */
  readonly passedOver: readonly string[];
}

const BUILTIN = 'builtin';
const NONE: readonly string[] = [];

/** Without `report`, it only asks what a type would be: the templates that it reads need not be part of the stack. */
export function resolveType(
  catalog: Catalog,
  layout: Layout,
  definition: ResourceDefinition,
  report?: Report,
): ResolvedType | undefined {
  const { parsedGoal, registry, template: holder } = layout;
  const { bundle, providers = [] } = parsedGoal.goal;
  const inherited = layout.goal?.passedOver ?? NONE;
  let type = definition.type;
  let mappedAt: Place | undefined;

  function fail(
    member: string,
    told: string,
    suggestion?: string,
    about?: Pick<Problem, 'code' | 'subject'>,
  ): undefined {
    // A group's members get their type by evaluation, so it may be a hidden parameter's value.
    const message = layout.goal?.members ? safeReason(told, hiddenValuesOf(parsedGoal)) : told;
    const place = mappedAt ?? placeOfMember(holder, definition, member);
    report?.({ severity: 'error', ...place, message, ...(message === told && { suggestion, ...about }) });
  }

  function fromFile(
    file: string,
    member: string,
    more: { key?: string; origin?: string } = {},
  ): ResolvedType | undefined {
    if (!bundle.files.has(file))
      return (
        report &&
        fail(member, `The template "${file}" was not found.`, suggest(file, bundle.files.keys()), {
          code: 'missing-file',
          subject: file,
        })
      );
    const template = report ? parsedGoal.template(file) : parsedGoal.peek(file);
    if (!template) return fail(member, `"${file}" is not a readable template.`);
    const facade = catalog.types.get(type);
    const defaults = parsedGoal.root?.environment.parameterDefaults;
    if (facade && report) misfits(template, facade, (name) => defaults?.has(name) ?? false).forEach(report);
    const passedOver = [...inherited, `${type} ${file}`, ...(more.key ? [more.key] : [])];
    return { known: PROVIDER, template, facade, origin: more.origin, passedOver };
  }

  function fromCatalog(): ResolvedType | undefined {
    const known = catalog.types.get(type);
    if (known) return { known, passedOver: inherited };
    const shipped = providers.find((pin) => pin.isBuiltin && pin.type === type);
    if (shipped && !inherited.includes(`${type} ${shipped.file}`)) return fromFile(shipped.file, 'type', shipped);
    const isOwn = inherited.some((entry) => entry.startsWith(`${type} `));
    const message = isOwn
      ? `The provider of ${type} includes itself: nothing else stands for that type.`
      : `The resource type "${type}" is not known.`;
    return report && fail('type', message, isOwn ? undefined : suggest(type, catalog.types.keys()));
  }

  const { provider } = definition;
  if (provider === BUILTIN) return fromCatalog();
  if (provider !== undefined) {
    const file = linkedName(bundle, holder.file, provider);
    if (bundle.files.has(file) || isTemplateName(provider)) return fromFile(file, 'provider');
    const published = providers.find(({ name }) => name === provider);
    if (!published) return fail('provider', `No template named "${provider}" is published.`);
    if (published.type !== type)
      return fail('provider', `"${provider}" is published for ${published.type}, not ${type}.`);
    return fromFile(published.file, 'provider', published);
  }

  const skip = new Set(inherited);
  for (
    let step = registry.mapping(type, definition.name, skip);
    step;
    step = registry.mapping(type, definition.name, skip)
  ) {
    skip.add(step.key);
    if (step.isFile && skip.has(`${type} ${step.target}`)) continue;
    mappedAt = step.place;
    if (step.isFile) return fromFile(step.target, 'type', step);
    type = step.target;
  }

  const published = providers.find((pin) => pin.inForce && pin.type === type && !skip.has(`${type} ${pin.file}`));
  if (published) return fromFile(published.file, 'type', published);
  return isTemplateName(type) ? fromFile(linkedName(bundle, holder.file, type), 'type') : fromCatalog();
}
