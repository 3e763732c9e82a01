// Composite types: those whose resource is a nested stack.

import type { ValueMap } from '../template/index.js';
import type { Json, Unknown, Value } from '../template/values/value.js';
import type { Context, ResourceState } from './context.js';

/** A resource of a generated stack. Its values are data: nothing in them is evaluated again. */
export interface MemberDefinition {
  readonly type: string;
  readonly properties: Value;
  readonly metadata?: Value;
  readonly dependsOn?: readonly string[];
}

export interface MembersGoal {
  readonly members: ReadonlyMap<string, MemberDefinition>;
  /** The property that holds the members' definition, so that errors can point at it. */
  readonly definedBy: string;
  /** In a plan: the real members are not known yet, and these only serve to check the definition. */
  readonly tentative?: boolean;
}

export interface TemplateGoal {
  /** As the resource's template names it. */
  readonly file: string;
  readonly parameters: Value;
  /** The property that holds the parameters, so that errors can point at it. */
  readonly givenBy: string;
  readonly timeoutMinutes?: number;
}

export type NestedGoal = MembersGoal | TemplateGoal;

export interface Member {
  readonly name: string;
  readonly physicalId: string | undefined;
  readonly failed: boolean;
  readonly createdAt: number;
}

export interface MemberView {
  readonly member: Member;
  reference(): Value;
  attribute(name: string, path: readonly Value[]): Value;
}

/** The nested stack as it is, or in a plan as it will be. Values may be UNKNOWN. */
export interface NestedStack {
  readonly arn: Value;
  /** In the order of the goal. */
  members(): readonly Member[];
  reference(member: string): Value;
  attribute(member: string, name: string, path: readonly Value[]): Value;
  /** `undefined` if there is no such output. */
  output(name: string): Value | undefined;
}

export interface CompositeState<P> extends ResourceState<P> {
  readonly updatePolicy: ValueMap;
  readonly nested: NestedStack;
  /** The members as the last goal defined them. */
  readonly definitions: ReadonlyMap<string, MemberDefinition> | undefined;
}

export interface RolloutContext<P> extends Context<P>, CompositeState<P> {
  /** The resource has never been complete. */
  readonly isCreating: boolean;
  /** The members that exist and that the goal would change. */
  outdated(): Promise<string[]>;
  /** Creates or updates just these members, and deletes what they replace. They need not be in the goal. */
  converge(members: ReadonlyMap<string, MemberDefinition>): Promise<void>;
  /** The members that are replaced or removed, and not yet deleted. */
  readonly leaving: readonly MemberView[];
  /** Runs `compute`, which may read members' attributes, with those fetched. */
  read<T>(compute: () => T): Promise<T>;
  /** Adds items to list parameters of the provider that a reference leads to, such as a load balancer, and converges it. */
  feed(reference: string, lists: Readonly<Record<string, Json[]>>): Promise<void>;
}

export interface Composite<P> {
  /**
   * What the nested stack should hold, and data to record with it. It must change nothing, since plans call it too;
   * there `properties` and `values` may hold UNKNOWN, and it answers UNKNOWN if that hides the goal altogether.
   */
  goal(state: CompositeState<P>): Unknown | (NestedGoal & { readonly data?: Context<P>['data'] });
  /** Takes steps towards the goal, such as the batches of a rolling update. The engine then converges the goal itself. */
  rollout?(context: RolloutContext<P>, goal: MembersGoal): Promise<void>;
  /**
   * The members that `rollout` would add for the time of an update that changes the `outdated` ones. Plans show them and
   * count them against quotas, so as in `goal`, values may be UNKNOWN.
   */
  spares?(
    state: CompositeState<P>,
    goal: MembersGoal,
    outdated: readonly string[],
  ): ReadonlyMap<string, MemberDefinition>;
  /** Runs whenever members have been converged, changed or not, and before those that are leaving are deleted. */
  announce?(context: RolloutContext<P>): Promise<void>;
  /** Whether `attribute` answers to a name that the type does not declare. Without this it answers to all. */
  hasAttribute?(name: string): boolean;
  attribute(state: CompositeState<P>, name: string, path: readonly Value[]): Value;
  /** What `get_resource` gives, where that is not the nested stack's id. */
  reference?(state: CompositeState<P>): Value;
}

const INNER_RESOURCE = 'resource.';

export const isInnerAttribute = (name: string): boolean => name.startsWith(INNER_RESOURCE);

/** Reads `resource.NAME`, which is that member's reference, or `resource.NAME.ATTRIBUTE`. */
export function innerAttribute(nested: NestedStack, name: string, path: readonly Value[]): Value {
  const [member = '', ...dotted] = name.slice(INNER_RESOURCE.length).split('.');
  const [attribute, ...rest] = dotted.length > 0 ? [dotted.join('.'), ...path] : path;
  return attribute === undefined ? nested.reference(member) : nested.attribute(member, String(attribute), rest);
}
