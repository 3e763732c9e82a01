// A template once it is read: its shape is checked and its function calls are compiled, but nothing is evaluated.
import type { Constraint } from './constraint.js';
import type { Place } from './diagnostic.js';
import type { Value, ValueMap } from './value.js';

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
export type Expression = { readonly kind: 'literal'; readonly value: Value };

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
  readonly deletionPolicy?: Expression;
  readonly externalId?: Expression;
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
