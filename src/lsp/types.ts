// What the types in one template stand for.
import type { KnownType } from '../registry/catalog.js';
import { typeOfTemplate } from '../registry/template-type.js';
import { isTemplateName, type Path, type Registry, readEnvironment, readTemplate } from '../template/index.js';
import type { Source } from './source.js';
import { fileNamed, type Workspace } from './workspace.js';

export interface Project {
  readonly workspace: Workspace;
  readonly builtins: ReadonlyMap<string, KnownType>;
  /** The environment files that the user named. With none, they are looked for. */
  readonly environments: readonly string[];
}

export interface Resolved {
  readonly known: KnownType;
  /** The template that stands for the type. */
  readonly source?: Source;
}

/** The properties in which a group says what its members are. */
const MEMBER_PROPERTIES: ReadonlyMap<string | undefined, string> = new Map([
  ['OS::Heat::ResourceGroup', 'resource_def'],
  ['OS::Heat::AutoScalingGroup', 'resource'],
]);

/** The path of the definition of a group's members. */
export function memberOf(source: Source, definition: Path): Path | undefined {
  const { type, properties } = source.words;
  const property = MEMBER_PROPERTIES.get(source.textAt(...definition, type));
  return property === undefined ? undefined : [...definition, properties, property];
}

function definitionsIn(source: Source): Path[] {
  const definitions: Path[] = source.keysAt(source.words.resources).map((name) => [source.words.resources, name]);
  for (const definition of definitions) {
    const member = memberOf(source, definition);
    if (member) definitions.push(member);
  }
  return definitions;
}

const ignore = (): void => {};

function registryOf(environments: readonly Source[]): Registry {
  const files = new Map(environments.map(({ file, text }) => [file, text]));
  return readEnvironment({ template: '', environments: [...files.keys()], files }, undefined, ignore).registry;
}

function described(type: string, source: Source | undefined): Resolved | undefined {
  const template = source?.version && readTemplate(source.root?.value ?? null, source.file, ignore);
  return template && { known: typeOfTemplate(type, template), source };
}

export class Types {
  /** Those that the user named, or else those nearby that the template needs. */
  readonly environments: Source[];
  private registry: Registry;
  private found?: Map<Source, Registry>;
  private readonly providers = new Map<string, Resolved | undefined>();

  constructor(
    readonly project: Project,
    private readonly source: Source,
  ) {
    this.environments = project.environments.flatMap((file) => project.workspace.find(file) ?? []);
    this.registry = registryOf(this.environments);
    if (project.environments.length === 0) this.chooseEnvironments();
  }

  /** The types that an environment within reach defines. */
  get registered(): string[] {
    const environments = this.project.environments.length > 0 ? this.environments : [...this.nearby.keys()];
    const names = environments.flatMap((each) => each.keysAt('resource_registry'));
    return [...new Set(names)].filter((name) => name.includes('::') && !name.endsWith('*'));
  }

  /** The type of the resource, or of the group's member, that is defined at this path. */
  of(definition: Path, holder = this.source): Resolved | undefined {
    const type = holder.textAt(...definition, holder.words.type);
    const provider = holder.textAt(...definition, holder.words.provider);
    if (type === undefined) return undefined;
    if (provider === undefined) return this.named(type, holder, String(definition[1]));
    return provider === 'builtin' ? this.builtin(type) : this.provider(type, provider, holder.file);
  }

  named(written: string, holder = this.source, resource = ''): Resolved | undefined {
    const passed = new Set<string>();
    for (let type = written; ; ) {
      const step = this.registry.mapping(type, resource, passed);
      if (!step) return isTemplateName(type) ? this.provider(type, type, holder.file) : this.builtin(type);
      passed.add(step.key);
      if (!step.isFile) type = step.target;
      // A provider that uses its own type gets the next one down.
      else if (fileNamed(step.target, step.place.file) !== holder.file)
        return this.provider(type, step.target, step.place.file);
    }
  }

  private builtin(type: string): Resolved | undefined {
    const known = this.project.builtins.get(type);
    return known && { known };
  }

  private provider(type: string, name: string, from: string): Resolved | undefined {
    const key = JSON.stringify([type, name, from]);
    if (!this.providers.has(key))
      this.providers.set(key, described(type, this.project.workspace.find(fileNamed(name, from))));
    return this.providers.get(key);
  }

  private get nearby(): Map<Source, Registry> {
    const { workspace } = this.project;
    this.found ??= new Map(
      workspace
        .foldersAbove(this.source.file)
        .flatMap((folder) => [folder, `${folder}/environments`])
        .flatMap((folder) => workspace.documentsIn(folder))
        .flatMap((file) => workspace.find(file) ?? [])
        .filter((each) => each.text.includes('resource_registry') && each.isEnvironment)
        .map((each) => [each, registryOf([each])]),
    );
    return this.found;
  }

  /** For each type that is otherwise unknown, at any depth, takes the nearest environment that defines it. */
  private chooseEnvironments(): void {
    const templates = new Set([this.source]);
    for (const holder of templates) {
      for (const definition of definitionsIn(holder)) {
        const type = holder.textAt(...definition, holder.words.type) ?? '';
        const defines = (registry: Registry): boolean => registry.mapping(type, String(definition[1])) !== undefined;
        if (!this.of(definition, holder) && !defines(this.registry)) {
          const [environment] = [...this.nearby].find(([, registry]) => defines(registry)) ?? [];
          if (!environment) continue;
          this.environments.unshift(environment);
          this.registry = registryOf(this.environments);
        }
        const nested = this.of(definition, holder)?.source;
        if (nested && ![...templates].some(({ file }) => file === nested.file)) templates.add(nested);
      }
    }
  }
}
