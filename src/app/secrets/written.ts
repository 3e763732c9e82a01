// Finds the secrets that are written in a template's own files: hidden parameters' values, and literals that are given
// to secret properties. No evaluation has marked these, since they are shown as they were written.
import { type Catalog, hiddenValuesOf, type ParsedGoal, SecretTexts } from '../../engine/index.js';
import { builtinTypes } from '../../registry/shipped.js';
import {
  type Bundle,
  dumpYaml,
  hasSecret,
  isMap,
  linkedName,
  MASK,
  mapMembers,
  mask,
  type PropertySchema,
  parseDocument,
  secret,
  toPlain,
  type Value,
  type ValueMap,
} from '../../template/index.js';
import { SourceFile } from '../../template/syntax/source-file.js';

/** Swift takes its keys as headers, which no schema describes. */
const KEY_HEADER = /(temp[-_]url[-_]key([-_]2)?|sync-key)$/i;
/** A sink's URL and its signing key may each be a credential. */
const EVENT_SINKS = 'event_sinks';
const REFERENCES = ['get_param', 'get_attr', 'get_resource', 'Ref', 'Fn::GetAtt'];
/** The members of a parameter's definition that can give its value away. */
const CONSTRAINTS = /^(constraints|Allowed(Values|Pattern)|(Min|Max)(Length|Value))$/;
/** The sections whose keys are the template's own names for things, and not the names of properties or parameters. */
const NAMING_SECTIONS = /^(resources|outputs|conditions)$/i;

const secretPropertiesOf = new WeakMap<Catalog, ReadonlySet<string>>();

/** A property is taken for secret by its name alone, since a registry or a provider may stand between it and its type. */
function secretProperties(catalog: Catalog): ReadonlySet<string> {
  const known = secretPropertiesOf.get(catalog);
  if (known) return known;
  const names = new Set<string>();
  function visit(name: string, schema: PropertySchema): void {
    if (schema.secret) names.add(name);
    if (schema.items) visit(name, schema.items);
    for (const member of Object.entries(schema.members ?? {})) visit(...member);
  }
  for (const { schemas } of builtinTypes(catalog).values())
    for (const property of Object.entries(schemas)) visit(...property);
  secretPropertiesOf.set(catalog, names);
  return names;
}

const isReference = (value: Value): boolean =>
  isMap(value) && value.size === 1 && REFERENCES.some((name) => value.has(name));

export class WrittenSecrets {
  readonly texts: SecretTexts;
  private readonly names: ReadonlySet<string>;
  /** The files whose whole text is given to a secret property. */
  private readonly secretFiles = new Set<string>();
  private readonly literals: Value[] = [];
  private readonly documents = new Map<string, Value>();

  /** `given` holds the secrets that came with the request, and not in the files. */
  constructor(
    catalog: Catalog,
    private readonly bundle: Bundle,
    given: Value = null,
  ) {
    const hidden = [...bundle.files.values()].flatMap((text) => new SourceFile(text).hiddenNames());
    this.names = new Set([...secretProperties(catalog), ...hidden, EVENT_SINKS]);
    for (const [file, text] of bundle.files) {
      const document = parseDocument(text, file, () => {});
      if (isMap(document)) this.documents.set(file, this.markByName(document, file));
    }
    const wholeFiles = Array.from(this.secretFiles, (file) => secret(bundle.files.get(file)?.trim() ?? null));
    this.texts = SecretTexts.in([given, ...this.literals, ...wholeFiles]);
  }

  private isSecretName(name: string): boolean {
    return this.names.has(name) || KEY_HEADER.test(name);
  }

  /** Most of a large template has none, and need not be copied. */
  private hasSecretName(value: Value): boolean {
    if (Array.isArray(value)) return value.some((item) => this.hasSecretName(item));
    if (!isMap(value)) return false;
    for (const key of value.keys())
      if (this.isSecretName(key) || this.hasSecretName(value.get(key) ?? null)) return true;
    return false;
  }

  private markByName(document: ValueMap, file: string): Value {
    const visit = (value: Value): Value => {
      if (!this.hasSecretName(value)) return value;
      if (!isMap(value)) return mapMembers(value, visit);
      return new Map(
        Array.from(value, ([key, member]) => [key, this.isSecretName(key) ? this.hide(member, file) : visit(member)]),
      );
    };
    const isTemplate = [...document.keys()].some((key) => /template_?(format)?_?version$/i.test(key));
    const sections = Array.from(document, ([key, section]): [string, Value] => {
      if (!isTemplate || !isMap(section))
        return [key, this.isSecretName(key) ? this.hide(section, file) : visit(section)];
      if (NAMING_SECTIONS.test(key)) return [key, this.hasSecretName(section) ? mapMembers(section, visit) : section];
      if (!/^parameters$/i.test(key)) return [key, visit(section)];
      return [
        key,
        new Map(Array.from(section, ([name, each]) => [name, this.isSecretName(name) ? this.hideDefault(each) : each])),
      ];
    });
    return new Map(sections);
  }

  private hideDefault(definition: Value): Value {
    if (!isMap(definition)) return definition;
    const key = ['default', 'Default'].find((each) => (definition.get(each) ?? '') !== '');
    if (key === undefined) return definition;
    const hidden = secret(definition.get(key) ?? null);
    this.literals.push(hidden);
    return new Map([...definition].filter(([member]) => !CONSTRAINTS.test(member))).set(key, hidden);
  }

  private hide(value: Value, file: string): Value {
    if (value === null || value === '' || isReference(value)) return value;
    const noteFiles = (part: Value): Value => {
      const name = isMap(part) && part.get('get_file');
      if (typeof name === 'string') this.secretFiles.add(linkedName(this.bundle, file, name));
      return mapMembers(part, noteFiles);
    };
    noteFiles(value);
    if (Array.isArray(value)) return value.map(secret);
    // A function's arguments also hold ordinary words, which must not be masked wherever else they stand.
    if (!isMap(value)) this.literals.push(secret(value));
    return secret(value);
  }

  /** A template or an environment of this bundle, with its secrets marked. */
  document(value: Value): Value {
    return this.texts.mark(isMap(value) ? this.markByName(value, '') : value);
  }

  /** A file's text with no secret in it. A document that holds one is written anew, and so loses its comments. */
  file(name: string): string {
    if (this.secretFiles.has(name)) return MASK;
    const document = this.documents.get(name) ?? null;
    return hasSecret(document)
      ? dumpYaml(mask(this.texts.mark(document)))
      : this.texts.redact(this.bundle.files.get(name) ?? '');
  }

  /** Whether a line of one of the files may show a secret, or a part of one. */
  isInLine(line: string): boolean {
    const words = line.trim();
    const isPartOf = (literal: Value): boolean => {
      const text = String(toPlain(literal));
      return text.includes('\n') && text.split('\n').some((each) => each.trim() === words);
    };
    const literalKeys = line.matchAll(/([\w-]+)["']?\s*:\s*(?=[^\s{|>])/g);
    return (
      this.texts.isIn(line) ||
      (words !== '' && this.literals.some(isPartOf)) ||
      [...literalKeys].some(([, key = '']) => this.isSecretName(key))
    );
  }
}

const secretsOfGoals = new WeakMap<ParsedGoal, WrittenSecrets>();

export function writtenSecretsOf(catalog: Catalog, parsedGoal: ParsedGoal): WrittenSecrets {
  const secrets =
    secretsOfGoals.get(parsedGoal) ?? new WrittenSecrets(catalog, parsedGoal.goal.bundle, hiddenValuesOf(parsedGoal));
  secretsOfGoals.set(parsedGoal, secrets);
  return secrets;
}
