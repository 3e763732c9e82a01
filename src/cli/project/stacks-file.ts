// Reads stacks.yaml, which binds each of a project's stacks to its template, environments and cloud.
import {
  isMap,
  locate,
  type Path,
  type Problem,
  parseDocument,
  suggest,
  type Value,
  type ValueMap,
} from '../../template/index.js';
import { CommandFailure } from '../output.js';
import { readText } from '../read-text.js';

export const STACKS_FILE = 'stacks.yaml';

export interface BoundStack {
  readonly template: string;
  readonly environments: readonly string[];
  readonly parameters: ValueMap;
  readonly cloud: string | undefined;
}

export interface Project {
  readonly state: string | undefined;
  readonly stacks: ReadonlyMap<string, BoundStack>;
}

/** A template or an environment may happen to have the file's name. */
const OTHER_DOCUMENTS = [
  ...['heat_template_version', 'AWSTemplateFormatVersion', 'HeatTemplateFormatVersion', 'tosca_definitions_version'],
  ...['parameters', 'parameter_defaults', 'resource_registry'],
];

class Reader {
  readonly problems: Problem[] = [];

  fail(path: Path, message: string, more: Partial<Problem> = {}): undefined {
    this.problems.push({ severity: 'error', file: STACKS_FILE, path, message, ...more });
  }

  map(value: Value | undefined, path: Path, keys?: readonly string[]): ValueMap {
    if (!isMap(value) && value !== null && value !== undefined)
      this.fail(path, `${path.length > 0 ? `"${path.at(-1)}"` : STACKS_FILE} must be a map.`);
    const map: ValueMap = isMap(value) ? value : new Map();
    for (const key of map.keys()) {
      if (!keys || keys.includes(key)) continue;
      const suggestion = suggest(key, keys) ?? `Use one of ${keys.join(', ')}.`;
      this.fail([...path, key], `Unknown key "${key}".`, { atKey: true, suggestion });
    }
    return map;
  }

  /** A key with no value is a fault: without its cloud or its state, a command would work somewhere else. */
  text(value: Value | undefined, path: Path): string | undefined {
    if (value === undefined || (typeof value === 'string' && value !== '')) return value;
    return this.fail(path, `"${path.findLast((step) => typeof step === 'string')}" needs text.`);
  }

  stack(name: string, value: Value): BoundStack {
    const path = ['stacks', name];
    const members = this.map(value, path, ['template', 'environments', 'parameters', 'cloud']);
    if (!members.has('template')) this.fail(path, `The stack "${name}" needs a template.`, { atKey: true });
    const given = members.get('environments') ?? [];
    const environments: Value[] = Array.isArray(given) ? given : [given];
    return {
      template: this.text(members.get('template'), [...path, 'template']) ?? '',
      environments: environments.flatMap((each, index) => this.text(each, [...path, 'environments', index]) ?? []),
      parameters: this.map(members.get('parameters'), [...path, 'parameters']),
      cloud: this.text(members.get('cloud'), [...path, 'cloud']),
    };
  }

  project(document: Value): Project {
    const top = this.map(document, [], ['state', 'stacks']);
    const stacks = this.map(top.get('stacks'), ['stacks']);
    if (stacks.size === 0 && this.problems.length === 0) this.fail([], `${STACKS_FILE} lists no stack under "stacks".`);
    return {
      state: this.text(top.get('state'), ['state']),
      stacks: new Map(Array.from(stacks, ([name, value]) => [name, this.stack(name, value)])),
    };
  }
}

/** From the working folder. It gives nothing if the file is a template or an environment. */
export async function readProject(): Promise<Project | undefined> {
  const text = await readText(STACKS_FILE);
  const reader = new Reader();
  const document = parseDocument(text, STACKS_FILE, (problem) => reader.problems.push(problem));
  if (isMap(document) && !document.has('stacks') && OTHER_DOCUMENTS.some((key) => document.has(key))) return undefined;
  const project = document === undefined ? undefined : reader.project(document);
  const diagnostics = locate(reader.problems, new Map([[STACKS_FILE, text]]));
  // Even a warning, such as that of a repeated key, could mean that a stack gets another one's values.
  const errors = diagnostics.map((each) => ({ ...each, severity: 'error' as const }));
  if (errors.length === 0) return project;
  throw new CommandFailure(errors.map(({ message }) => `${STACKS_FILE}: ${message}`).join('\n'), {}, errors);
}

export function requireBound({ stacks }: Project, name: string): BoundStack {
  const bound = stacks.get(name);
  if (bound) return bound;
  const advice = suggest(name, stacks.keys()) ?? `It has ${[...stacks.keys()].join(', ')}.`;
  throw new Error(`${STACKS_FILE} has no stack "${name}". ${advice}`);
}
