// The commands about types and published templates. Arguments and results are plain JSON, as for `Stacks`.
import { type Goal, invalid, type KnownType, misfits, ParsedGoal, Refusal, validate } from '../engine/index.js';
import { dumpYaml, isTemplateName, suggest } from '../template/index.js';
import type { Access } from './access.js';
import { goalOf, loadTemplateInput, type StackInput } from './input.js';
import { passThrough } from './pass-through.js';
import { originOf, ownerOf, type Published, type PublishScope, pinned, requirePublished, SCOPES } from './registry.js';
import type { PlanReport } from './reports.js';
import type { Runtime } from './runtime.js';
import { builtinTypes } from './shipped.js';
import { typeOfTemplate } from './template-type.js';
import { type TypeReference, typeReference } from './type-reference.js';

export interface PublishOptions {
  readonly type: string;
  readonly scope?: PublishScope;
  readonly default?: boolean;
}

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

/** What may change which template a type means. `template` is ignored. */
export type TypeSetting = Partial<StackInput>;

const BUILTIN = 'builtin';
const NAME = /^[A-Za-z][\w.-]{0,79}$/;
const TYPE = /^[A-Za-z][\w:.-]{0,254}$/;
const MAX_PER_OWNER = 500;
const MAX_CHARACTERS = 8_000_000;
const PROBE = '(type)';

function checkNames(name: string, type: string): void {
  if (!NAME.test(name) || name === BUILTIN || isTemplateName(name)) {
    const rule = `starts with a letter, holds at most 80 letters, digits, "_", "-" and ".", and is neither "${BUILTIN}" nor a file's name`;
    throw new Refusal('invalid', `A published template's name ${rule}.`);
  }
  if (!TYPE.test(type) || isTemplateName(type))
    throw new Refusal('invalid', `"${type.slice(0, 300)}" is not the name of a type.`);
}

export class Templates {
  constructor(
    private readonly runtime: Runtime,
    private readonly access: Access,
  ) {}

  /** Where nothing is published, this needs no login. */
  private async visible(): Promise<Published[]> {
    const { store, registry } = this.runtime;
    return (await store.published.isEmpty())
      ? [...registry.configured]
      : registry.visibleTo(await this.access.caller());
  }

  private checkMayChange(scope: PublishScope): void {
    if (this.access.mayPublish?.(scope) ?? true) return;
    throw new Refusal(
      'forbidden',
      `Only ${scope === 'public' ? 'the operator' : "a project's administrator"} may change templates in the scope ${scope}.`,
    );
  }

  async validate(input: StackInput): Promise<Pick<PlanReport, 'valid' | 'diagnostics'>> {
    const { isValid, diagnostics } = await validate(
      this.runtime.catalog,
      new ParsedGoal(pinned(goalOf(input), await this.visible())),
    );
    return { valid: isValid, diagnostics };
  }

  /** Throws unless the template is valid, fits its type, and finds something below it wherever it uses that type. */
  private async checkProvider(input: StackInput, type: string, others: readonly Published[]): Promise<void> {
    const { catalog } = this.runtime;
    const plan = await validate(catalog, new ParsedGoal(pinned(goalOf(input), others)));
    const [template, facade] = [plan.root.layout?.template, catalog.types.get(type)];
    const unfit = template && facade ? misfits(template, facade, () => false) : [];
    if (!plan.isValid || unfit.length > 0) throw invalid(plan.withProblems(unfit));
  }

  async publish(
    name: string,
    { template, files, links }: StackInput,
    options: PublishOptions,
  ): Promise<PublishedReport> {
    const { store, registry } = this.runtime;
    const { type, scope = 'private' } = options;
    this.checkMayChange(scope);
    checkNames(name, type);
    const content = { template, files, links };
    if (JSON.stringify(content).length > MAX_CHARACTERS)
      throw new Refusal('limit', `A published template and its files hold at most ${MAX_CHARACTERS} characters.`);

    const caller = await this.access.caller();
    const others = (await registry.visibleTo(caller)).filter((each) => each.name !== name || each.scope !== scope);
    if (others.filter((each) => each.scope === scope).length >= MAX_PER_OWNER) {
      throw new Refusal('limit', `The scope ${scope} has reached its limit of ${MAX_PER_OWNER} templates.`);
    }
    // Those who use it see only its scope and the wider ones.
    await this.checkProvider(
      { template, files, links },
      type,
      others.filter((each) => SCOPES.indexOf(each.scope) >= SCOPES.indexOf(scope)),
    );
    const row = {
      scope,
      owner: ownerOf(caller, scope),
      name,
      type,
      isDefault: options.default ?? false,
      publisher: caller.userName,
    };
    await store.transaction('published', ({ published }) => published.write({ ...row, content: () => content }));
    return (await this.listTemplates(type)).find(
      (each) => each.name === name && each.scope === scope,
    ) as PublishedReport;
  }

  /** Makes the operator's own list public. A later entry may use an earlier one. */
  async configure(listed: readonly ListedTemplate[]): Promise<void> {
    const configured: Published[] = [];
    for (const { name, type, file, default: isDefault = false } of listed) {
      const input = await loadTemplateInput(file);
      checkNames(name, type);
      await this.checkProvider(input, type, configured);
      configured.push({ name, type, scope: 'public', isDefault, input: () => input });
    }
    this.runtime.registry.configured = configured;
  }

  /** Without a scope, the one that the name means for the caller. */
  async unpublish(name: string, scope?: PublishScope): Promise<void> {
    const found = requirePublished(await this.visible(), name, scope);
    this.checkMayChange(found.scope);
    if (found.publisher === undefined)
      throw new Refusal('not-supported', `"${name}" is listed in the operator's configuration file. Remove it there.`);
    await this.runtime.store.published.delete({
      name,
      scope: found.scope,
      owner: ownerOf(await this.access.caller(), found.scope),
    });
  }

  /** With a type, its built-in is listed too. */
  async listTemplates(type?: string): Promise<PublishedReport[]> {
    const visible = (await this.visible()).filter((each) => type === undefined || each.type === type);
    const inForce = new Map(
      visible.toReversed().flatMap((each) => (each.isDefault ? [[each.type, each] as const] : [])),
    );
    const reports = visible.map(
      (each): PublishedReport => ({
        name: each.name,
        type: each.type,
        scope: each.scope,
        default: inForce.get(each.type) === each,
        publisher: each.publisher,
      }),
    );
    const isBuiltin = type !== undefined && builtinTypes(this.runtime.catalog).has(type);
    return isBuiltin ? [...reports, { name: BUILTIN, type, scope: BUILTIN, default: !inForce.has(type) }] : reports;
  }

  async showTemplate(name: string, scope?: PublishScope): Promise<PublishedReport & StackInput> {
    const found = requirePublished(await this.visible(), name, scope);
    const report = (await this.listTemplates(found.type)).find(
      (each) => each.name === name && each.scope === found.scope,
    );
    return { ...(report as PublishedReport), ...found.input() };
  }

  async listTypes(): Promise<{ name: string; description: string }[]> {
    const types = new Map(
      Array.from(builtinTypes(this.runtime.catalog), ([name, { handlers }]) => [name, handlers.description]),
    );
    for (const each of (await this.visible()).toReversed())
      if (each.isDefault || !types.has(each.type)) types.set(each.type, `From ${originOf(each)}.`);
    return [...types.keys()].sort().map((name) => ({ name, description: types.get(name) ?? '' }));
  }

  /** What a resource of this type would be, and where that comes from. */
  private async resolve(type: string, { files, environments, links, use }: TypeSetting): Promise<[KnownType, string]> {
    const { catalog } = this.runtime;
    const visible = await this.visible();
    const probe = JSON.stringify({ heat_template_version: '2021-04-16', resources: { resource: { type } } });
    const offered =
      builtinTypes(catalog).has(type) || visible.some((each) => each.type === type && each.isDefault)
        ? undefined
        : visible.find((each) => each.type === type);
    const goal: Goal = goalOf({ template: PROBE, environments, files: { ...files, [PROBE]: probe }, links, use });
    const { root, diagnostics } = await validate(
      catalog,
      new ParsedGoal(pinned(goal, visible, offered && [offered.name])),
    );
    const [item] = root.items;
    if (!item) {
      const [cause] = diagnostics;
      throw new Refusal(
        'not-found',
        `${cause?.message} ${
          cause?.suggestion ??
          suggest(
            type,
            visible.map((each) => each.type),
          ) ??
          ''
        }`.trim(),
      );
    }
    const known = catalog.types.get(item.resolvedType);
    if (known)
      return [known, item.resolvedType === type ? BUILTIN : `${BUILTIN} ${item.resolvedType}, by the environment`];
    const template = item.nested?.layout?.template;
    if (!template) throw new Refusal('invalid', `The template for ${type} cannot be read.`, diagnostics);
    return [typeOfTemplate(type, template), item.decision?.desired.type.origin ?? template.file];
  }

  async describeType(type: string, setting: TypeSetting = {}): Promise<TypeReference> {
    return typeReference(...(await this.resolve(type, setting)));
  }

  /** The text of a pass-through provider: for the built-in type, if there is one. */
  async generate(type: string): Promise<string> {
    return dumpYaml(passThrough(this.runtime.catalog.types.get(type) ?? (await this.resolve(type, {}))[0]));
  }
}
