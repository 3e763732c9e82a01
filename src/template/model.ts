// A template once it is read: its shape is checked and its function calls are compiled, but nothing is evaluated.
import type { Constraint } from './constraints/constraint.js';
import type { Place, Problem } from './diagnostics/diagnostic.js';
import type { Unknown, Value, ValueMap } from './values/value.js';

export type ParameterType = 'string' | 'number' | 'boolean' | 'comma_delimited_list' | 'json';

export interface ParameterDefinition {
  readonly name: string;
  readonly type: ParameterType;
  readonly label?: string;
  readonly description?: string;
  /** As written, not yet converted to the type. */
  readonly default?: Value;
  readonly hidden: boolean;
  readonly immutable: boolean;
  readonly tags: readonly string[];
  readonly constraints: readonly Constraint[];
  readonly place: Place;
}

/** A compiled piece of a template. Only `evaluate` and `referencesOf` look inside. */
export type Expression =
  | { readonly kind: 'literal'; readonly value: Value }
  | { readonly kind: 'list'; readonly items: readonly Expression[] }
  | { readonly kind: 'map'; readonly members: readonly (readonly [string, Expression])[] }
  | Call
  | { readonly kind: 'if'; readonly test: Expression; readonly whenTrue: Expression; readonly whenFalse: Expression }
  /** Leaves out the item or the member that it stands for. */
  | { readonly kind: 'nothing' }
  /** Fails when it is reached. */
  | { readonly kind: 'fault'; readonly problem: Problem };

export interface Call {
  readonly kind: 'call';
  /** What messages call it; empty for a step that has no name in the template. */
  readonly name: string;
  readonly function: TemplateFunction;
  readonly argument: Expression;
  readonly place: Place;
}

export interface CallContext {
  readonly scope: Scope;
  /** Whether a condition holds. It is a boolean, or a name in the conditions section. */
  decide(condition: Value): boolean | Unknown;
}

/** Both methods throw a `Fault` for a bad argument. */
export interface TemplateFunction {
  readonly description: string;
  /** Checks the outline of the argument, both as written and as evaluated. */
  check?(argument: Value): void;
  apply(argument: Exclude<Value, Unknown>, context: CallContext): Value;
  /** Set where the argument is a resource's name, or a list that starts with one and an attribute. */
  readonly reads?: 'resource' | 'attribute';
}

export const literal = (value: Value): Expression => ({ kind: 'literal', value });

export interface ResourceDefinition {
  readonly name: string;
  readonly type: string;
  /** A path, a URL, a published name or `builtin`. */
  readonly provider?: string;
  readonly description?: string;
  readonly properties?: Expression;
  readonly metadata?: Expression;
  readonly updatePolicy?: Expression;
  readonly creationPolicy?: Expression;
  /** Gives `Delete`, `Retain` or `Snapshot`, however the template spells it. */
  readonly deletionPolicy?: Expression;
  readonly externalId?: Expression;
  readonly lifecycle?: Expression;
  readonly condition?: Expression;
  readonly dependsOn: readonly string[];
  readonly place: Place;
}

export interface OutputDefinition {
  readonly name: string;
  readonly description?: string;
  readonly value: Expression;
  readonly condition?: Expression;
  readonly place: Place;
}

export interface Template {
  readonly file: string;
  readonly format: 'hot' | 'cfn';
  /** The date, also where the template gives a release's name. */
  readonly version: string;
  readonly description?: string;
  readonly parameters: ReadonlyMap<string, ParameterDefinition>;
  readonly parameterGroups?: Value;
  readonly conditions: ReadonlyMap<string, Expression>;
  readonly mappings: ValueMap;
  readonly resources: ReadonlyMap<string, ResourceDefinition>;
  readonly outputs: ReadonlyMap<string, OutputDefinition>;
  /** The whole document as it was parsed. */
  readonly document: ValueMap;
}

/** What evaluation needs from outside. Every answer may be UNKNOWN or secret, at any depth. */
export interface Scope {
  /** The resources that lead here from the root stack. */
  readonly path?: readonly string[];
  readonly template: Template;
  /** Pseudo parameters such as `OS::stack_id` and `AWS::StackName` are among them. */
  readonly parameters: ReadonlyMap<string, Value>;
  /** Where evaluation keeps the conditions that it has decided. Scopes with the same parameters share it. */
  readonly conditions: Map<string, unknown>;
  file(name: string): string | undefined;
  /** Called only with resources that the template declares, as are the next two. May throw a plain `Error`. */
  reference(resource: string): Value;
  attribute(resource: string, name: string, path: readonly Value[]): Value;
  allAttributes(resource: string): Value;
  /** `undefined` in a stack that is not nested. */
  facade(member: 'metadata' | 'deletion_policy' | 'update_policy'): Value | undefined;
  availabilityZones(): Value;
}
