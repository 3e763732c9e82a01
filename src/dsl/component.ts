// Components, which are functions whose resources are named after each use, and transforms.

import type { Dependency, ResourceDraft, Scope } from './declarations.js';
import type { Condition, Data } from './inputs.js';
import { termOf } from './ref.js';
import { declareResource, type ResourceType } from './resource.js';
import { currentScope, declare, newUnit, runIn } from './scope.js';
import { output } from './sections.js';
import { ProgramError } from './site.js';
import { type Stack, type StackSettings, stack } from './stack.js';

export interface ComponentOptions {
  /** Keeps it as a template of its own. By default its resources join those of its caller. */
  readonly nested?: boolean;
  readonly condition?: Condition;
  readonly depends_on?: Dependency | readonly Dependency[];
}

export interface Component<Inputs, Outputs> {
  (name: string, inputs: Inputs, options?: ComponentOptions): Outputs;
  readonly body: (inputs: Inputs) => Outputs;
}

/** A nested component's name is part of its file's. */
const FILE_SAFE = /^[\w-]+$/;

function scopeOf(name: string, { nested, condition, depends_on }: ComponentOptions): Scope {
  const parent = currentScope();
  declare(parent.components, 'component', ['', name], { body: null });
  const rootPrefix = `${parent.rootPrefix}${name}-`;
  const own = { parent, root: parent.root, rootPrefix, components: new Map(), transforms: [] };
  const whole = parent.prefix + name;
  if (!nested) {
    const conditions = parent.conditions.concat(condition ?? []);
    const dependencies = parent.dependencies.concat(depends_on ?? []);
    return { ...own, unit: parent.unit, prefix: `${whole}-`, conditions, dependencies };
  }
  if (!FILE_SAFE.test(whole))
    throw new ProgramError(`"${whole}" is nested, so its name may hold only letters, digits, "_" and "-".`);
  const unit = newUnit(parent.unit, [...parent.unit.path, whole]);
  declareResource(name, '', {}, { condition, depends_on }, unit);
  return { ...own, unit, prefix: '', conditions: [], dependencies: [] };
}

/** Makes a function reusable: what it declares is named after the first argument of each call. */
export function component<Inputs, Outputs>(body: (inputs: Inputs) => Outputs): Component<Inputs, Outputs> {
  const use = (name: string, inputs: Inputs, options: ComponentOptions = {}): Outputs =>
    runIn(scopeOf(name, options), () => body(inputs));
  return Object.assign(use, { body });
}

/** A component as a whole template, to publish as a type. `inputs` declares its parameters, and its results are outputs. */
export function provider<Inputs, Outputs extends { [K in keyof Outputs]: Data }>(
  { body }: Component<Inputs, Outputs>,
  inputs: () => Inputs,
  settings: StackSettings = {},
): Stack {
  return stack(settings, () => {
    const results = body(inputs());
    if (termOf(results)) output('OS::stack_id', results as Data);
    else for (const [name, value] of Object.entries(results ?? {})) output(name, value as Data);
  });
}

/**
 * Lets a rule change each resource, or each of one type, of the stack or component that calls this. Rules run once
 * all is declared, those of inner components first.
 */
export function transform(rule: (resource: ResourceDraft) => void): void;
export function transform<Properties>(
  type: ResourceType<Properties, unknown>,
  rule: (resource: ResourceDraft<Properties>) => void,
): void;
export function transform(...given: [Rule] | [{ type: string | URL }, Rule]): void {
  const [only, rule] = given.length === 1 ? [undefined, given[0]] : given;
  currentScope().transforms.push((draft) => {
    if (!only || String(only.type) === String(draft.type)) rule(draft as ResourceDraft<never>);
  });
}

type Rule = (resource: ResourceDraft<never>) => void;
