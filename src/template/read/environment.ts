// Reads a bundle's environment files into one environment.

import { type Place, type Report, within } from '../diagnostics/diagnostic.js';
import { errorAt, problemOf, quote } from '../diagnostics/fault.js';
import { suggest } from '../diagnostics/suggest.js';
import type { ParameterType, Template } from '../model.js';
import { parseDocument } from '../syntax/document.js';
import { pythonText } from '../values/python.js';
import type { Value, ValueMap } from '../values/value.js';
import { type Bundle, linkedName } from './bundle.js';
import { type EventSink, readEventSink, withSecretMarked } from './event-sinks.js';
import { Fields } from './fields.js';
import { mergeParameter, STRATEGIES } from './merge-parameters.js';
import { isTemplateName, type Registry } from './registry.js';
import { RegistryReader } from './resource-registry.js';
import { readTemplate } from './template.js';

export interface Environment {
  readonly parameters: ValueMap;
  readonly parameterDefaults: ValueMap;
  readonly encryptedParamNames: string[];
  readonly eventSinks: readonly EventSink[];
  readonly registry: Registry;
  /** Where the value of a parameter was last written: in `parameters`, else in `parameter_defaults`. */
  placeOf(name: string): Place | undefined;
  /** The merged form, as Heat's API shows it. Hidden parameters are not masked in it. */
  readonly document: ValueMap;
}

const SECTIONS = [
  'parameters',
  'parameter_defaults',
  'resource_registry',
  'parameter_merge_strategies',
  'encrypted_param_names',
  'event_sinks',
];

/** @limit Stacks: Event sinks */
const MAX_SINKS = 20;

class Layered {
  readonly values: ValueMap = new Map();
  readonly places = new Map<string, Place>();
}

const ignore: Report = () => {};

function declaredTypes({ files }: Bundle): Map<string, ParameterType> {
  const types = new Map<string, ParameterType>();
  for (const [file, text] of files) {
    if (!isTemplateName(file)) continue;
    const template = readTemplate(parseDocument(text, file, ignore) ?? null, file, ignore);
    for (const [name, { type }] of template?.parameters ?? []) types.set(name, type);
  }
  return types;
}

class EnvironmentReader {
  private readonly parameters = new Layered();
  private readonly defaults = new Layered();
  private readonly registry = new RegistryReader();
  /** The first file to give a parameter fixes its strategy. */
  private readonly strategies = new Map<string, string>();
  private readonly encrypted = new Set<string>();
  private readonly writtenSinks: Value[] = [];
  /** A later file's sink replaces an earlier one of the same type and target. */
  private readonly eventSinks = new Map<string, EventSink>();
  private nestedTypes?: Map<string, ParameterType>;

  constructor(
    private readonly bundle: Bundle,
    private readonly template: Template | undefined,
  ) {}

  read(top: Fields): void {
    top.allow(SECTIONS, 'environment section');
    const strategies = top.section('parameter_merge_strategies');
    for (const [name, word] of strategies.members) {
      if (STRATEGIES.includes(pythonText(word))) continue;
      const message = `Unknown merge strategy ${quote(word)}, which is ignored`;
      const suggestion = suggest(pythonText(word), STRATEGIES);
      top.report({ ...errorAt(within(strategies.place, name), message, suggestion), severity: 'warning' });
    }
    this.merge(this.parameters, top.section('parameters'), strategies);
    this.merge(this.defaults, top.section('parameter_defaults'), strategies);
    this.registry.read(top.section('resource_registry'), (name) => linkedName(this.bundle, top.place.file, name));
    for (const name of top.list('encrypted_param_names') ?? []) this.encrypted.add(pythonText(name));
    for (const [index, sink] of (top.list('event_sinks') ?? []).entries()) {
      const read = readEventSink(top, sink, index);
      if (read) this.eventSinks.set(`${read.type} ${read.url}`, read);
      this.writtenSinks.push(withSecretMarked(sink));
      if (this.eventSinks.size <= MAX_SINKS) continue;
      top.error(['event_sinks', index], `A stack has at most ${MAX_SINKS} event sinks`);
      break;
    }
  }

  result(): Environment {
    const { parameters, defaults } = this;
    const encryptedParamNames = [...this.encrypted];
    return {
      parameters: parameters.values,
      parameterDefaults: defaults.values,
      encryptedParamNames,
      eventSinks: [...this.eventSinks.values()],
      registry: this.registry.registry,
      placeOf: (name) => parameters.places.get(name) ?? defaults.places.get(name),
      document: new Map<string, Value>([
        ['parameters', parameters.values],
        ['parameter_defaults', defaults.values],
        ['resource_registry', this.registry.document],
        ['encrypted_param_names', encryptedParamNames],
        ['event_sinks', this.writtenSinks],
      ]),
    };
  }

  private typeOf(name: string): ParameterType | undefined {
    const type = this.template?.parameters.get(name)?.type;
    if (type) return type;
    this.nestedTypes ??= declaredTypes(this.bundle);
    return this.nestedTypes.get(name);
  }

  private strategyOf(name: string, strategies: Fields): string {
    const written = (key: string): string | undefined =>
      STRATEGIES.find((word) => word === strategies.members.get(key));
    const earlier = this.strategies.get(name);
    const strategy = written(name) ?? earlier ?? written('default') ?? 'overwrite';
    if (earlier !== undefined && strategy !== earlier) {
      strategies.error([name], `An earlier environment file gave ${quote(name)} the merge strategy ${earlier}`);
    }
    this.strategies.set(name, strategy);
    return strategy;
  }

  private merge({ values, places }: Layered, section: Fields, strategies: Fields): void {
    for (const [name, value] of section.members) {
      if (value === null) continue;
      const place = within(section.place, name);
      const strategy = this.strategyOf(name, strategies);
      const old = values.get(name) ?? null;
      const type = old === null || strategy === 'overwrite' ? undefined : this.typeOf(name);
      try {
        values.set(name, type ? mergeParameter(type, old, value, strategy === 'deep_merge') : value);
        places.set(name, place);
      } catch (error) {
        section.report(problemOf(error, place, `Parameter ${quote(name)}: `, true));
      }
    }
  }
}

/** Later files win, entry by entry. `template` is the root one, whose parameters' types decide how values merge. */
export function readEnvironment(bundle: Bundle, template: Template | undefined, report: Report): Environment {
  const reader = new EnvironmentReader(bundle, template);
  for (const file of bundle.environments) {
    const place = { file, path: [] };
    const text = bundle.files.get(file);
    if (text === undefined) report(errorAt(place, `The environment file ${quote(file)} is not among the files`));
    const document = parseDocument(text ?? '', file, report) ?? null;
    const top = document === null ? undefined : Fields.of(document, place, 'An environment', report);
    if (top) reader.read(top);
  }
  return reader.result();
}

/** The templates that an environment's registry names, as `readEnvironment` looks them up among a bundle's links. */
export function registryFiles(document: Value): string[] {
  const names: string[] = [];
  const top = Fields.of(document, { file: '', path: [] }, 'An environment', ignore);
  const collect = (name: string): string => {
    names.push(name);
    return name;
  };
  if (top) new RegistryReader().read(top.section('resource_registry'), collect);
  return names;
}
