// The commands that check templates and describe resource types. None of them needs a stack.
import { type Catalog, type KnownType, type ParsedGoal, Refusal, validate } from '../../engine/index.js';
import { goalOf } from '../../loader/input.js';
import { passThrough } from '../../registry/pass-through.js';
import { originOf } from '../../registry/registry.js';
import { builtinTypes } from '../../registry/shipped.js';
import { typeOfTemplate } from '../../registry/template-type.js';
import { type TypeReference, typeReference } from '../../registry/type-reference.js';
import { dumpYaml, suggest } from '../../template/index.js';
import { type Context, query } from '../command.js';
import { buildGoalInTurns } from '../goals/build-goal.js';
import { goalOfInput, sourcesOf, visibleTemplates } from '../goals/sources.js';
import { INPUT_MEMBERS, STACK_INPUT } from '../inputs.js';
import type { PlanReport } from '../reports/reports.js';
import { exactly, flag, type Static, text } from '../schema.js';
import { discreetDiagnostics } from '../secrets/diagnostics.js';
import { BUILTIN } from './templates.js';

export type Verdict = Pick<PlanReport, 'valid' | 'diagnostics'>;

const TYPE_SETTING = exactly(INPUT_MEMBERS);

/** The environments, files and published templates that may change what a type means. `template` is ignored. */
export type TypeSetting = Static<typeof TYPE_SETTING>;

/** The name of a template that holds one resource of the type in question. */
const PROBE = '(type)';

export async function verdictOn(catalog: Catalog, parsedGoal: ParsedGoal): Promise<Verdict> {
  const { isValid, diagnostics } = await validate(catalog, parsedGoal);
  return { valid: isValid, diagnostics: discreetDiagnostics(catalog, parsedGoal, diagnostics) };
}

/** What a resource of this type would be, and where that comes from. */
async function resolve(
  context: Context,
  type: string,
  { files, environments, links, use }: TypeSetting,
): Promise<[KnownType, string]> {
  const { catalog } = context;
  const sources = await sourcesOf(context);
  const forType = sources.published.filter((each) => each.type === type);
  const offered =
    builtinTypes(catalog).has(type) || forType.some(({ isDefault }) => isDefault) ? undefined : forType[0];
  const probe = JSON.stringify({ heat_template_version: '2021-04-16', resources: { resource: { type } } });
  const goal = goalOf({ template: PROBE, environments, files: { ...files, [PROBE]: probe }, links, use });
  const chosen = offered ? [offered.name, ...(use ?? [])] : use;
  const { parsedGoal } = await buildGoalInTurns(context.access.projectId, { ...goal, use: chosen }, sources);
  const { root, diagnostics } = await validate(catalog, parsedGoal);
  const [item] = root.items;
  if (!item) {
    const [cause] = diagnostics;
    const suggestion =
      cause?.suggestion ??
      suggest(
        type,
        sources.published.map((each) => each.type),
      );
    throw new Refusal('not-found', `${cause?.message} ${suggestion ?? ''}`.trim());
  }
  const known = catalog.types.get(item.resolvedType);
  if (known)
    return [known, item.resolvedType === type ? BUILTIN : `${BUILTIN} ${item.resolvedType}, by the environment`];
  const template = item.nested?.layout?.template;
  if (!template) throw new Refusal('invalid', `The template for ${type} cannot be read.`, diagnostics);
  return [typeOfTemplate(type, template), item.decision?.desired.type.origin ?? template.file];
}

export const typeCommands = {
  validate: query({
    summary: 'Checks a template, with no cloud and no parameter values',
    input: exactly({ input: STACK_INPUT }, 'input'),
    run: async (context, { input }): Promise<Verdict> =>
      verdictOn(context.catalog, (await goalOfInput(context, input)).parsedGoal),
  }),

  listTypes: query({
    summary: 'Lists the built-in and the published resource types',
    input: exactly({}),
    async run(context): Promise<{ name: string; description: string }[]> {
      const types = new Map(
        Array.from(builtinTypes(context.catalog), ([name, { handlers }]) => [name, handlers.description]),
      );
      for (const each of (await visibleTemplates(context)).toReversed())
        if (each.isDefault) types.set(each.type, `From ${originOf(each)}.`);
        else if (!types.has(each.type))
          types.set(each.type, `From ${originOf(each)}, only for a stack that chooses it with --use or "provider".`);
      return [...types.keys()].sort().map((name) => ({ name, description: types.get(name) ?? '' }));
    },
  }),

  describeType: query({
    summary: "Gives a type's properties and attributes",
    input: exactly(
      { type: text(), setting: TYPE_SETTING, inWords: flag('Give words for names such as glance.image.') },
      'type',
    ),
    async run(context, { type, setting = {}, inWords }): Promise<TypeReference> {
      const [known, source] = await resolve(context, type, setting);
      const reference = typeReference(known, source, inWords);
      if (context.catalog.types.get(reference.name) === known) return reference;
      return { ...reference, properties: reference.properties.map((each) => ({ ...each, on_change: 'depends' })) };
    },
  }),

  generate: query({
    summary: 'Gives the text of a provider that passes everything through to a type: the built-in one, if there is one',
    input: exactly({ type: text() }, 'type'),
    run: async (context, { type }): Promise<string> =>
      dumpYaml(passThrough(context.catalog.types.get(type) ?? (await resolve(context, type, {}))[0])),
  }),
};
