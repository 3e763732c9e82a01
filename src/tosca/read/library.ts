// A service template with all that it imports.
import { limits, type Report, suggest } from '../../template/index.js';
import type { Data } from './data.js';
import { Doc, type Source } from './doc.js';
import { parseData } from './parse.js';

/** Where files come from. `read` throws an error that says why it cannot. */
export interface Files {
  /** The file that `name` means when it is written in the file `from`. */
  resolve(name: string, from: string): string | undefined;
  read(file: string): Promise<string>;
  /** The file that declares a profile. */
  profile(name: string): Promise<string | undefined>;
}

const VERSIONS = [
  ...['1_0', '1_0_0', '1_1', '1_2', '1_3'].map((version) => `tosca_simple_yaml_${version}`),
  'tosca_simple_profile_for_nfv_1_0_0',
  'tosca_2_0',
];
const VERSION_AS_URL = /^http:\/\/docs\.oasis-open\.org\/tosca\/ns\/simple\/yaml\/1\.[0-3]$/;
const SIMPLE_PROFILE = /^org\.oasis-open\.(tosca\.)?simple\b/;
const NFV_FILE = /(^|\/)etsi_nfv_sol001_(common|vnfd)_[\d_]*types\.yaml$/;
export const KINDS = [
  'node',
  'relationship',
  'capability',
  'data',
  'artifact',
  'interface',
  'group',
  'policy',
] as const;
const SECTIONS = [
  ...KINDS.map((kind) => `${kind}_types`),
  ...['tosca_definitions_version', 'tosca_default_namespace', 'namespace', 'profile', 'imports', 'repositories'],
  ...['template_name', 'template_author', 'template_version', 'dsl_definitions', 'functions'],
  ...['topology_template', 'service_template'],
];

export function sourceOf(name: string, value: Data): Source {
  const isVersion2 = value instanceof Map && value.get('tosca_definitions_version') === 'tosca_2_0';
  const source: Source = {
    name,
    isVersion2,
    imports: [],
    get root() {
      return new Doc(value, source);
    },
  };
  return source;
}

export const topologyOf = ({ root }: Source): Doc => root.get('topology_template', 'service_template');

export class Library {
  readonly sources = new Map<string, Source>();
  /** The text of each, to show in errors. */
  readonly texts = new Map<string, string>();

  constructor(
    private readonly files: Files,
    /** What an import of the Simple Profile, or of ETSI's types, means. */
    private readonly builtIn: { readonly simple: Source; readonly nfv: Source },
    private readonly warn: Report,
  ) {}

  async add(name: string, text: string): Promise<Source> {
    // The reader that finds lines refuses a bare "=", so it gets a look-alike.
    this.texts.set(name, text.replace(/(?<=[\s,[])=(?=[\s,\]])/g, '\uFF1D'));
    const source = sourceOf(name, parseData(text, name, this.warn));
    this.sources.set(name, source);
    const version = source.root.only(...SECTIONS).get('tosca_definitions_version');
    if (!VERSIONS.includes(version.text()) && !VERSION_AS_URL.test(version.text()))
      version.fail(`The TOSCA version "${version.text()}" is not known`, suggest(version.text(), VERSIONS));
    for (const item of source.root.get('imports').items()) await this.follow(item);
    return source;
  }

  /** The file that an import or an artifact names, perhaps in a repository. */
  fileOf(name: Doc, repository: Doc): string {
    const base = repository.isSet ? name.source.root.get('repositories').get(repository.text()) : undefined;
    if (base && !base.isSet) repository.fail(`There is no repository "${repository.text()}"`);
    if (base?.get('credential').isSet) base.get('credential').unsupported('a repository that needs a login');
    const written = base ? `${base.short('url').text().replace(/\/$/, '')}/${name.text()}` : name.text();
    return this.files.resolve(written, name.source.name) ?? name.fail(`"${written}" is not a file that may be read`);
  }

  private async follow(item: Doc): Promise<void> {
    const isPlain = !item.isMap || item.get('file', 'url', 'profile').isSet;
    // Before 1.2 an import could have a name of its own.
    const definition = isPlain ? item : (item.entries()[0]?.[1] ?? item);
    if (definition.isMap)
      definition.only('file', 'url', 'profile', 'repository', 'namespace', 'namespace_prefix', 'namespace_uri');
    const prefix = definition.get('namespace_prefix', 'namespace').optionalText();
    item.source.imports.push({ prefix, source: await this.imported(definition) });
  }

  private async imported(definition: Doc): Promise<Source> {
    const profile = definition.get('profile').optionalText();
    if (profile && SIMPLE_PROFILE.test(profile)) return this.builtIn.simple;
    const name = definition.isMap ? definition.get('file', 'url') : definition;
    const file = profile ? await this.files.profile(profile) : this.fileOf(name, definition.get('repository'));
    if (file === undefined)
      return definition.fail(`The profile "${profile}" was not found`, 'Name the folder that holds it with --library.');
    const known = this.sources.get(file);
    if (known) return known;
    if (this.sources.size >= limits.bundleFiles)
      definition.fail(`Imports pass the limit of ${limits.bundleFiles} files`);
    // ETSI's files are never fetched, and a package may leave them out.
    const isNfv = NFV_FILE.test(file);
    if (isNfv && /^https?:/.test(file)) return this.builtIn.nfv;
    const text = await this.files
      .read(file)
      .catch(({ message }) => (isNfv ? undefined : definition.fail(`Cannot read ${file}: ${message}`)));
    return text === undefined ? this.builtIn.nfv : this.add(file, text);
  }
}
