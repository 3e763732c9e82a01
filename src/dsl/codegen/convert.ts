// A valid HOT template as a program of the same meaning.

import type { Version } from '../../template/expressions/versions.js';
import { isMap, type PropertySchema, type Value, type ValueMap } from '../../template/index.js';
import { hotVersion } from '../synth/version.js';
import type { Described } from './bindings.js';
import { type Code, callOf, identifierFor, listOf, objectOf, prefixed, print, quoted } from './code.js';
import { Expressions, type Section, type Surroundings, type Variable } from './expressions.js';
import {
  ANY,
  MAP,
  PARAMETER_GROUPS,
  PARAMETERS,
  parameterOptions,
  RESOURCE_OPTIONS,
  STRING,
  TEST,
} from './signatures.js';

const IMPORTS = 'condition float fn output parameter resource stack unchecked verbatim'.split(' ');

const mapOf = (value: Value | undefined): ValueMap => (isMap(value) ? value : new Map());
const without = (map: ValueMap, ...keys: string[]): ValueMap =>
  new Map([...map].filter(([key]) => !keys.includes(key)));

/** Each name after those that it needs, and otherwise in the given order. Where there is a cycle, one comes too early. */
function inOrder(needs: ReadonlyMap<string, readonly string[]>): string[] {
  const ordered: string[] = [];
  const seen = new Set<string>();
  const open = [{ name: '', rest: [...needs.keys()].reverse() }];
  for (let top = open.at(-1); top; top = open.at(-1)) {
    const name = top.rest.pop();
    if (name === undefined) {
      open.pop();
      if (open.length > 0) ordered.push(top.name);
    } else if (!seen.has(name)) {
      seen.add(name);
      open.push({ name, rest: (needs.get(name) ?? []).toReversed() });
    }
  }
  return ordered;
}

class Converter implements Surroundings {
  readonly version: Version;
  private readonly expressions = new Expressions(this);
  private readonly imports = new Set(['stack']);
  private readonly identifiers = new Set(IMPORTS);
  private readonly declared = new Map<string, Variable>();
  private readonly used = new Set<Variable>();
  /** While a statement is only tried, the names that it asks for in its own section. */
  private asked: { section: Section; names: string[] } | undefined;

  constructor(
    private readonly document: ValueMap,
    private readonly types: ReadonlyMap<string, Described>,
  ) {
    this.version = hotVersion(String(document.get('heat_template_version'))) as Version;
  }

  use(name: string): string {
    if (!this.asked) this.imports.add(name);
    return name;
  }

  variable(section: Section, name: Value | undefined): Variable | undefined {
    if (typeof name !== 'string') return undefined;
    if (this.asked?.section === section && mapOf(this.document.get(section)).has(name)) this.asked.names.push(name);
    const variable = this.declared.get(`${section} ${name}`);
    if (variable && !this.asked) this.used.add(variable);
    return variable;
  }

  private write(value: Value, wanted: PropertySchema, position: 'value' | 'data' = 'value'): Code {
    return this.expressions.write(value, wanted, position);
  }

  private parameter(name: string, value: Value): [Code, Omit<Variable, 'name'>] {
    const [method, gives] = PARAMETERS[String(mapOf(value).get('type'))] ?? ['json', 'any'];
    const options = without(mapOf(value), 'type');
    const wanted = parameterOptions(gives, typeof options.get('default') === 'string');
    const rest = options.size > 0 ? [this.write(options, wanted, 'data')] : [];
    return [callOf(`${this.use('parameter')}.${method}`, [quoted(name), ...rest]), { gives }];
  }

  private option(key: string, value: Value): Code {
    const dependency = (name: Value): Code => this.variable('resources', name)?.name ?? quoted(String(name));
    if (key === 'depends_on') return Array.isArray(value) ? listOf(value.map(dependency)) : dependency(value);
    const wanted = RESOURCE_OPTIONS[key];
    return wanted ? this.write(value, wanted) : this.write(value, STRING, 'data');
  }

  /** A member that is null means nothing. */
  private options(members: ValueMap): Code[] {
    const given = [...members].filter(([, value]) => value !== null);
    return given.length > 0 ? [objectOf(given.map(([key, value]) => [key, this.option(key, value)]))] : [];
  }

  private resource(name: string, value: Value): [Code, Omit<Variable, 'name'>] {
    const members = mapOf(value);
    const typeName = String(members.get('type'));
    const type = this.types.get(typeName);
    const properties = mapOf(members.get('properties'));
    const options = this.options(without(members, 'type', 'properties'));
    const wanted = type && !type.handlers.open ? { ...MAP, members: type.schemas } : MAP;
    const code = this.write(properties, wanted);
    const rest = print(code) === '{}' && options.length === 0 ? [] : [code, ...options];
    const [family = '', ...parts] = typeName.split('::');
    const call = type
      ? callOf([this.use(family), ...parts].join('.'), [quoted(name), ...rest])
      : callOf(this.use('resource'), [quoted(name), quoted(typeName), ...rest]);
    return [call, { gives: 'string', type }];
  }

  /** The statements of a section, each after those whose variables it reads. */
  private declare(
    section: Section,
    kind: string,
    convert: (name: string, value: Value) => [Code, Omit<Variable, 'name'>],
  ): [Code, Variable?][] {
    const members = mapOf(this.document.get(section));
    const needs = new Map<string, string[]>();
    for (const [name, value] of members) {
      this.asked = { section, names: [] };
      convert(name, value);
      needs.set(name, this.asked.names);
    }
    this.asked = undefined;
    return inOrder(needs).map((name) => {
      const [code, known] = convert(name, members.get(name) ?? null);
      const variable = { ...known, name: identifierFor(name, kind, this.identifiers) };
      this.declared.set(`${section} ${name}`, variable);
      return [code, variable];
    });
  }

  private settings(folder: string): Code {
    const { document } = this;
    const settings: [string, Code][] = [['version', quoted(String(document.get('heat_template_version')))]];
    if (folder !== '') settings.push(['folder', quoted(folder)]);
    for (const [key, wanted] of Object.entries({ description: STRING, parameter_groups: PARAMETER_GROUPS })) {
      const value = document.get(key) ?? null;
      if (value !== null) settings.push([key, this.write(value, wanted, 'data')]);
    }
    return objectOf(settings);
  }

  text(folder: string): string {
    const settings = print(this.settings(folder), '', this.document.has('description'));
    const sections: [Code, Variable?][][] = [
      this.declare('parameters', 'Parameter', (name, value) => this.parameter(name, value)),
      this.declare('conditions', 'Condition', (name, value) => [
        callOf(this.use('condition'), [quoted(name), this.write(value, TEST)]),
        { gives: 'boolean' },
      ]),
      this.declare('resources', 'Resource', (name, value) => this.resource(name, value)),
      Array.from(mapOf(this.document.get('outputs')), ([name, members]) => {
        const value = this.write(mapOf(members).get('value') ?? null, ANY);
        return [callOf(this.use('output'), [quoted(name), value, ...this.options(without(mapOf(members), 'value'))])];
      }),
    ];
    const line = ([code, variable]: [Code, Variable?]): string =>
      `  ${print(variable && this.used.has(variable) ? prefixed(`const ${variable.name} = `, code) : code, '  ')};\n`;
    const body = sections.map((statements) => statements.map(line).join('')).filter(Boolean);
    const names = [...this.imports]
      .sort((a, b) => a.localeCompare(b, 'en'))
      .map((name) => (name === 'Data' ? 'type Data' : name));
    return `import { ${names.join(', ')} } from 'convect/dsl';\n\nexport default stack(${settings}, () => {\n${body.join('\n')}});\n`;
  }
}

/** `types` are those that have constructors. `folder` leads from the program to the template's files, if it must. */
export const convertTemplate = (document: ValueMap, types: ReadonlyMap<string, Described>, folder = ''): string =>
  new Converter(document, types).text(folder);
