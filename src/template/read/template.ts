import type { Problem, Report } from '../diagnostics/diagnostic.js';
import { errorAt, quote } from '../diagnostics/fault.js';
import { suggest } from '../diagnostics/suggest.js';
import { Compiler } from '../expressions/compile.js';
import { findVersion, type Version, versions } from '../expressions/versions.js';
import { deletionPolicy } from '../functions/logic.js';
import type { Expression, OutputDefinition, ResourceDefinition, Template } from '../model.js';
import { pythonText } from '../values/python.js';
import type { Sliced } from '../values/sliced.js';
import { isMap, type Value } from '../values/value.js';
import { inStep } from '../work/budget.js';
import { inSlices } from '../work/slices.js';
import { Fields } from './fields.js';
import { checkParameterGroups, readParameters } from './parameters.js';

export const VERSION_KEYS = [...new Set(versions.map(({ key }) => key))];
const CONDITIONS_SINCE = '2016-10-14';
const LATER_KEYS = new Map(['conditions', 'condition', 'external_id'].map((key) => [key, CONDITIONS_SINCE]));

export const HOT_WORDS = {
  description: 'description',
  parameters: 'parameters',
  conditions: 'conditions',
  resources: 'resources',
  outputs: 'outputs',
  type: 'type',
  provider: 'provider',
  properties: 'properties',
  metadata: 'metadata',
  dependsOn: 'depends_on',
  deletionPolicy: 'deletion_policy',
  updatePolicy: 'update_policy',
  condition: 'condition',
  value: 'value',
};
export type Words = typeof HOT_WORDS;
export const CFN_WORDS = Object.fromEntries(
  Object.keys(HOT_WORDS).map((word) => [word, word.replace(/^./, (first) => first.toUpperCase())]),
) as Words;

function readVersion(top: Fields): Version | undefined {
  const [key, rival] = VERSION_KEYS.filter((key) => top.members.has(key));
  if (key === undefined) {
    return top.error([], 'The template has no version', 'Start it with "heat_template_version: 2021-04-16".');
  }
  if (rival !== undefined) top.keyError(key, `The template has both ${key} and ${rival}`);
  const name = pythonText(top.members.get(rival ?? key) ?? null);
  const version = findVersion(rival ?? key, name);
  if (version) return version;
  const known = versions.filter((version) => version.key === (rival ?? key));
  const names = known.flatMap(({ date, release }) => (release ? [date, release] : [date]));
  top.error([rival ?? key], `Unknown version ${quote(name)}`, `Use one of ${names.join(', ')}.`, 'unknown-version');
  // The newest stands in, so that the rest is checked too.
  return known.at(-1);
}

class TemplateReader {
  private readonly words: Words;
  private readonly isHot: boolean;
  private readonly hasConditions: boolean;
  private readonly resources: Fields;
  private readonly resourceKeys: string[];
  private readonly compiler: Compiler;

  constructor(
    private readonly top: Fields,
    private readonly version: Version,
  ) {
    this.isHot = version.format === 'hot';
    this.hasConditions = version.conditionFunctions.size > 0;
    this.words = this.isHot ? HOT_WORDS : CFN_WORDS;
    this.resources = top.section(this.words.resources);
    this.compiler = new Compiler(top.place.file, version, this.resources.members, top.report);
    const { type, provider, properties, metadata, dependsOn, deletionPolicy, updatePolicy, description } = this.words;
    this.resourceKeys = [type, provider, properties, metadata, dependsOn, deletionPolicy, updatePolicy, description];
    if (this.hasConditions) this.resourceKeys.push(this.words.condition);
    // Heat refuses this key in HOT. In the other style it ignores stray keys, so there the key must stay without effect.
    if (this.isHot) this.resourceKeys.push('lifecycle');
    if (!this.isHot) this.resourceKeys.push('CreationPolicy');
    else if (this.hasConditions) this.resourceKeys.push('external_id');
  }

  *read(): Sliced<Template> {
    const { top, words, version, isHot } = this;
    const sections = [words.description, words.parameters, words.resources, words.outputs];
    sections.push(isHot ? 'parameter_groups' : 'Mappings', ...(this.hasConditions ? [words.conditions] : []));
    top.allow([...sections, ...VERSION_KEYS.filter((key) => top.members.has(key))], 'section', LATER_KEYS);
    const declared = top.section(words.parameters);
    if (isHot) checkParameterGroups(top, declared);
    return {
      file: top.place.file,
      format: version.format,
      version: version.date,
      description: top.prose(words.description),
      parameters: readParameters(declared, version),
      parameterGroups: top.members.get('parameter_groups') ?? undefined,
      conditions: this.conditions(),
      mappings: top.section('Mappings').members,
      resources: yield* this.resources.readInSlices('A resource', (name, fields) => this.resource(name, fields)),
      outputs: yield* top.section(words.outputs).readInSlices('An output', (name, fields) => this.output(name, fields)),
      document: top.members,
    };
  }

  private conditions(): Map<string, Expression> {
    const conditions = new Map<string, Expression>();
    if (!this.hasConditions) return conditions;
    for (const [name, value] of this.top.section(this.words.conditions).members) {
      conditions.set(name, this.compiler.at([this.words.conditions, name]).namedCondition(value));
    }
    return conditions;
  }

  private compilerAt(fields: Fields, key: string): Compiler {
    const { condition } = this.words;
    return this.compiler.at([...fields.place.path, key], key !== condition && fields.members.has(condition));
  }

  private condition(fields: Fields): Expression | undefined {
    const value = fields.members.get(this.words.condition);
    if (value === undefined || !this.hasConditions) return undefined;
    return this.compilerAt(fields, this.words.condition).condition(value);
  }

  /** A member that is a call, or else of the given kind. */
  private member(fields: Fields, key: string, kind: 'a map' | 'a string'): Expression | undefined {
    const value = fields.members.get(key) ?? null;
    if (value === null) return undefined;
    const expression = this.compilerAt(fields, key).value(value);
    const isData = expression.kind === 'literal' || expression.kind === 'list' || expression.kind === 'map';
    const fits = kind === 'a map' ? isMap(value) : typeof value === 'string';
    return isData && !fits ? fields.wrongKind(key, kind) : expression;
  }

  private deletionPolicy(fields: Fields): Expression | undefined {
    const key = this.words.deletionPolicy;
    const value = fields.members.get(key) ?? null;
    if (value === null) return undefined;
    return this.compilerAt(fields, key).checked(deletionPolicy(this.isHot && this.hasConditions), value);
  }

  private dependsOn(fields: Fields): string[] {
    const key = this.words.dependsOn;
    const names: string[] = [];
    for (const [index, name] of fields.oneOrMany(key).entries()) {
      if (typeof name !== 'string')
        fields.error([key, index], `"${key}" takes the name of a resource, or a list of names`);
      else if (this.resources.members.has(name)) names.push(name);
      else {
        const place = { file: fields.place.file, path: [...fields.place.path, key, index] };
        const problem = errorAt(
          place,
          `${key}: unknown resource ${quote(name)}`,
          suggest(name, this.resources.members.keys()),
        );
        // Heat never looks at the dependencies of a resource that is switched off.
        fields.report(fields.members.has(this.words.condition) ? { ...problem, severity: 'warning' } : problem);
      }
    }
    return names;
  }

  private resource(name: string, fields: Fields): ResourceDefinition {
    const { words } = this;
    if (this.isHot) fields.allow(this.resourceKeys, 'resource key', LATER_KEYS);
    else this.tolerant(fields).allow(this.resourceKeys, 'resource key');
    if (name.includes('/')) this.resources.keyError(name, 'The name of a resource may not hold "/"');
    const type = fields.require(words.type, 'A resource') ? fields.string(words.type) : undefined;
    if (type === '') fields.error([words.type], 'The type may not be empty');
    return {
      name,
      // The stand-in takes any property and has any attribute, so no other fault follows from this one.
      type: type || 'OS::Heat::None',
      provider: fields.string(words.provider),
      description: fields.string(words.description),
      properties: this.member(fields, words.properties, 'a map'),
      metadata: this.member(fields, words.metadata, 'a map'),
      updatePolicy: this.member(fields, words.updatePolicy, 'a map'),
      creationPolicy: this.isHot ? undefined : this.member(fields, 'CreationPolicy', 'a map'),
      deletionPolicy: this.deletionPolicy(fields),
      externalId: this.isHot ? this.member(fields, 'external_id', 'a string') : undefined,
      lifecycle: this.isHot ? this.member(fields, 'lifecycle', 'a map') : undefined,
      condition: this.condition(fields),
      dependsOn: this.dependsOn(fields),
      place: fields.place,
    };
  }

  /** Heat ignores stray keys in CloudFormation-style resources and outputs, so there they are only warnings. */
  private tolerant({ members, place, report }: Fields): Fields {
    return new Fields(members, place, (problem) => report({ ...problem, severity: 'warning' }));
  }

  private output(name: string, fields: Fields): OutputDefinition {
    const { value, description, condition } = this.words;
    const keys = [value, description, ...(this.hasConditions ? [condition] : [])];
    (this.isHot ? fields : this.tolerant(fields)).allow(keys, 'output key', LATER_KEYS);
    fields.require(value, 'An output');
    return {
      name,
      description: fields.prose(description),
      value: this.compilerAt(fields, value).value(fields.members.get(value) ?? null),
      condition: this.condition(fields),
      place: fields.place,
    };
  }
}

function* read(document: Value, file: string): Sliced<{ template?: Template; problems: Problem[] }> {
  const problems: Problem[] = [];
  const top = Fields.of(document, { file, path: [] }, 'A template', (problem) => void problems.push(problem));
  const version = top && readVersion(top);
  return { template: version && (yield* new TemplateReader(top, version).read()), problems };
}

/** Reports every fault of shape, and still gives a template unless it cannot tell what kind of document this is. */
export function readTemplate(document: Value, file: string, report: Report): Template | undefined {
  const { template, problems } = inStep(({ memo }) => {
    // Files with the same text share a document, and a template knows its file.
    const key = memo.get(`template ${file}`) as { document: Value } | undefined;
    const own = key?.document === document ? key : { document };
    memo.set(`template ${file}`, own);
    return inSlices(own, () => read(document, file));
  });
  for (const problem of problems) report(problem);
  return template;
}
