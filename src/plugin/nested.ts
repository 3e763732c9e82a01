// Composite types: those whose resource is a nested stack.
import type { Unknown, Value } from '../template/value.js';
import type { CompositeState, Context } from './context.js';

/** A resource of a generated stack. Its values are data: nothing in them is evaluated again. */
export interface MemberDefinition {
  readonly type: string;
  readonly provider?: string;
  readonly properties: Value;
  readonly metadata?: Value;
  readonly dependsOn?: readonly string[];
}

export type NestedGoal =
  | { readonly file: string; readonly parameters: Value }
  | {
      readonly members: ReadonlyMap<string, MemberDefinition>;
      /** The property that holds the members' definition, so that errors can point at it. */
      readonly definedBy: string;
    };

export interface Member {
  readonly name: string;
  readonly definition: MemberDefinition | undefined;
  readonly physicalId: string | undefined;
  readonly failed: boolean;
  readonly createdAt: number;
}

/** The nested stack as it is, or in a plan as it will be. Values may be UNKNOWN. */
export interface NestedStack {
  members(): Member[];
  reference(member: string): Value;
  attribute(member: string, name: string, path: readonly Value[]): Value;
  output(name: string): Value;
}

export interface RolloutContext<P> extends Context<P>, CompositeState<P> {
  /** Makes the nested stack match a goal on the way to the final one, and deletes what that leaves over. */
  converge(goal: NestedGoal): Promise<void>;
}

export interface Composite<P> {
  /**
   * What the nested stack should hold, and data to record with it. It must change nothing, since plans call it too;
   * there `properties` and `values` may hold UNKNOWN, and it answers UNKNOWN if that hides the goal's shape.
   */
  goal(state: CompositeState<P>): Unknown | (NestedGoal & { readonly data?: Context<P>['data'] });
  /** Takes steps towards the goal, such as the batches of a rolling update. The engine then converges the goal itself. */
  rollout?(context: RolloutContext<P>, goal: NestedGoal): Promise<void>;
  /** Any attribute, by name and path. */
  attribute(state: CompositeState<P>, name: string, path: readonly Value[]): Value;
}
