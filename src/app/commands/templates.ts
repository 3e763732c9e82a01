// The commands about published templates.
import { type Catalog, misfits, Refusal, validate } from '../../engine/index.js';
import { goalOf, loadTemplateInput, type StackInput } from '../../loader/input.js';
import { ownerOf, type Published, type PublishScope, requirePublished, SCOPES } from '../../registry/registry.js';
import { builtinTypes } from '../../registry/shipped.js';
import { isTemplateName } from '../../template/index.js';
import { type Context, change, query, type Services } from '../command.js';
import { buildGoalInTurns } from '../goals/build-goal.js';
import { visibleTemplates } from '../goals/sources.js';
import { STACK_INPUT } from '../inputs.js';
import { exactly, flag, oneOf, text } from '../schema.js';
import { invalidGoal, prepareRefusal } from '../secrets/diagnostics.js';

/** An entry of the operator's configuration. */
export interface ListedTemplate {
  readonly name: string;
  readonly type: string;
  /** A path or a URL. */
  readonly file: string;
  readonly default?: boolean;
}

export interface PublishedReport {
  readonly name: string;
  readonly type: string;
  readonly scope: PublishScope | 'builtin';
  /** It is the one in force for its type, for this caller. */
  readonly default: boolean;
  readonly publisher?: string;
}

export const BUILTIN = 'builtin';
const NAME = /^[A-Za-z][\w.-]{0,79}$/;
const TYPE = /^[A-Za-z][\w:.-]{0,254}$/;
/** @limit Templates: Published templates of one user, of one project, or of the public */
const MAX_PER_OWNER = 500;
/** @limit Templates: Characters of a published template with its files */
const MAX_CHARACTERS = 8_000_000;

function checkNames(name: string, type: string): void {
  if (!NAME.test(name) || name === BUILTIN || isTemplateName(name)) {
    const rule = `starts with a letter, holds at most 80 letters, digits, "_", "-" and ".", and is neither "${BUILTIN}" nor a file's name`;
    throw new Refusal('invalid', `A published template's name ${rule}.`);
  }
  if (!TYPE.test(type) || isTemplateName(type))
    throw new Refusal('invalid', `"${type.slice(0, 300)}" is not the name of a type.`);
}

function checkMayChange({ access }: Context, scope: PublishScope): void {
  if (access.mayPublish?.(scope) ?? true) return;
  const who = scope === 'public' ? 'the operator' : "a project's administrator";
  throw new Refusal('forbidden', `Only ${who} may change templates in the scope ${scope}.`);
}

/** Throws unless the template is valid, fits its type, and finds something below it wherever it uses that type. */
async function checkProvider(
  catalog: Catalog,
  input: StackInput,
  type: string,
  others: readonly Published[],
  projectId?: string,
): Promise<void> {
  const { parsedGoal } = await buildGoalInTurns(projectId, goalOf(input), { published: others });
  const plan = await validate(catalog, parsedGoal);
  const [template, facade] = [plan.root.layout?.template, catalog.types.get(type)];
  const unfit = template && facade ? misfits(template, facade, () => false) : [];
  const judged = plan.withProblems(unfit);
  await prepareRefusal(catalog, judged);
  if (!plan.isValid || unfit.length > 0) throw invalidGoal(catalog, judged);
}

/** Makes the operator's own list public. A later entry may use an earlier one. */
export async function publishConfigured(
  { catalog, registry }: Services,
  listed: readonly ListedTemplate[],
): Promise<void> {
  const configured: Published[] = [];
  for (const { name, type, file, default: isDefault = false } of listed) {
    const input = await loadTemplateInput(file);
    checkNames(name, type);
    await checkProvider(catalog, input, type, configured);
    configured.push({ name, type, scope: 'public', isDefault, input: () => input });
  }
  registry.configured = configured;
}

const inForceFor = (visible: readonly Published[], type: string): Published | undefined =>
  visible.find((each) => each.isDefault && each.type === type);

function reportOf(published: Published, visible: readonly Published[]): PublishedReport {
  const { name, type, scope, publisher } = published;
  return { name, type, scope, default: inForceFor(visible, type) === published, publisher };
}

const SCOPE = oneOf(...SCOPES);

/** Without a scope, the template that the name means for the caller. */
const ONE_TEMPLATE = exactly({ name: text("The template's name."), scope: SCOPE }, 'name');

export const templateCommands = {
  publish: change({
    summary: 'Publishes a template for a type',
    input: exactly(
      {
        name: text("The template's name."),
        input: STACK_INPUT,
        type: text(),
        scope: SCOPE,
        default: flag('Use it for that type unless a stack chooses otherwise.'),
        replace: flag('Take the place of the template that has this name in this scope.'),
      },
      'name',
      'input',
      'type',
    ),
    async run(
      context,
      { name, input, type, scope = 'private', default: isDefault = false, replace },
    ): Promise<PublishedReport> {
      const { store, registry, catalog, access } = context;
      checkMayChange(context, scope);
      checkNames(name, type);
      const content = { template: input.template, files: input.files, links: input.links };
      if (JSON.stringify(content).length > MAX_CHARACTERS)
        throw new Refusal('limit', `A published template and its files hold at most ${MAX_CHARACTERS} characters.`);
      const caller = await access.caller();
      const others = (await registry.visibleTo(caller)).filter((each) => each.name !== name || each.scope !== scope);
      if (others.filter((each) => each.scope === scope).length >= MAX_PER_OWNER)
        throw new Refusal('limit', `The scope ${scope} has reached its limit of ${MAX_PER_OWNER} templates.`);
      // Those who use the template see only its scope and the wider ones.
      await checkProvider(
        catalog,
        content,
        type,
        others.filter((each) => SCOPES.indexOf(each.scope) >= SCOPES.indexOf(scope)),
        caller.projectId,
      );
      const row = { scope, owner: ownerOf(caller, scope), name, type, isDefault, publisher: caller.userName };
      await store.transaction('published', async ({ published }) => {
        if (!replace && (await published.list([{ scope, owner: row.owner }])).some((each) => each.name === name))
          throw new Refusal(
            'exists',
            `"${name}" is already published in the scope ${scope}. Choose another name, or give --replace.`,
          );
        await published.write({ ...row, content: () => content });
      });
      const visible = await visibleTemplates(context);
      return reportOf(requirePublished(visible, name, scope), visible);
    },
  }),

  unpublish: change({
    summary: 'Removes a published template',
    input: ONE_TEMPLATE,
    async run(context, { name, scope: wanted }): Promise<void> {
      const { scope, publisher } = requirePublished(await visibleTemplates(context), name, wanted);
      checkMayChange(context, scope);
      if (publisher === undefined)
        throw new Refusal(
          'not-supported',
          `"${name}" is listed in the operator's configuration file. Remove it there.`,
        );
      await context.store.published.delete({ name, scope, owner: ownerOf(await context.access.caller(), scope) });
    },
  }),

  listTemplates: query({
    summary: 'Lists the published templates that the caller can see',
    input: exactly({ type: text('Only those for this type, with its built-in.') }),
    async run(context, { type }): Promise<PublishedReport[]> {
      const visible = (await visibleTemplates(context)).filter((each) => type === undefined || each.type === type);
      const reports = visible.map((each) => reportOf(each, visible));
      if (type === undefined || !builtinTypes(context.catalog).has(type)) return reports;
      return [...reports, { name: BUILTIN, type, scope: BUILTIN, default: !inForceFor(visible, type) }];
    },
  }),

  showTemplate: query({
    summary: 'Gives a published template with its files',
    input: ONE_TEMPLATE,
    async run(context, { name, scope }): Promise<PublishedReport & StackInput> {
      const visible = await visibleTemplates(context);
      const found = requirePublished(visible, name, scope);
      return { ...reportOf(found, visible), ...found.input() };
    },
  }),
};
