// What a plan expects a resource to answer once the apply has reached it.
import type { Member } from '../../plugin/index.js';
import { fromPlain, secret, selectPath, UNKNOWN, type Unknown, type Value } from '../../template/index.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { follows, outlastsUpdate } from '../evaluate/freshness.js';
import { SHOW } from '../evaluate/outline.js';
import { CompositeInstanceState, declaredAttribute, memberOf, recordedResource } from '../evaluate/recorded.js';
import { InstanceState } from '../evaluate/resource-state.js';
import type { ResourceView, StackView } from '../evaluate/stack-view.js';
import type { Instance } from '../model/instance.js';
import type { Decision } from './decide.js';

/** A kind of change: the cloud deletes the resource along with another, and it is made again. */
export const REMADE = 'remade';

export interface Surroundings {
  readonly nested?: StackView;
  /** The kinds of change to other resources that reach this one. */
  readonly stale?: ReadonlySet<string>;
  /** The instance whose object it takes over. */
  readonly giver?: Instance;
}

export function unknownResource(name: string): ResourceView {
  return {
    member: { name, physicalId: undefined, failed: false, createdAt: Number.MAX_SAFE_INTEGER },
    reference: () => UNKNOWN,
    attribute: () => UNKNOWN,
    attributeNames: () => UNKNOWN,
  };
}

/** `instance` is the one that goes on, or a stand-in for the one that will be made. */
export class PlannedResource implements ResourceView {
  private readonly isKept: boolean;
  private readonly state: InstanceState;

  constructor(
    private readonly evaluator: Evaluator,
    private readonly decision: Decision,
    private readonly instance: Instance,
    private readonly surroundings: Surroundings = {},
  ) {
    const { action } = decision.difference;
    const { nested, stale } = surroundings;
    this.isKept = (action === 'none' || action === 'update') && !stale?.has(REMADE);
    const { values } = decision.desired;
    this.state = nested
      ? new CompositeInstanceState(evaluator, instance, values, nested)
      : new InstanceState(evaluator, instance, values);
  }

  get member(): Member {
    return { ...memberOf(this.instance), failed: false };
  }

  reference(): Value {
    const { composite, lookUp, referenceId } = this.decision.desired.type.known.handlers;
    if (lookUp && referenceId) return referenceId(this.state);
    if (this.state instanceof CompositeInstanceState)
      return composite?.reference?.(this.state) ?? this.instance.physicalId ?? UNKNOWN;
    if (composite) return composite.reference ? UNKNOWN : (this.instance.physicalId ?? UNKNOWN);
    const known = this.isKept ? this.instance : this.surroundings.giver;
    return known ? recordedResource(this.evaluator, known).reference() : UNKNOWN;
  }

  attributeNames(): readonly string[] | Unknown {
    const { template, known } = this.decision.desired.type;
    return template ? [...template.outputs.keys()] : Object.keys(known.handlers.attributes ?? {});
  }

  attribute(name: string, path: readonly Value[]): Value {
    const { handlers } = this.decision.desired.type.known;
    if (handlers.open) return null;
    const attribute = declaredAttribute(handlers, name);
    if (handlers.composite && (!attribute || 'ofMembers' in attribute)) {
      if (!(this.state instanceof CompositeInstanceState)) return UNKNOWN;
      return name === SHOW && this.surroundings.nested?.output(SHOW) === undefined
        ? null
        : handlers.composite.attribute(this.state, name, path);
    }
    if (attribute && 'compute' in attribute && attribute.inPlan) {
      const value = fromPlain(attribute.compute(this.state));
      return selectPath(attribute.secret ? secret(value) : value, path) ?? null;
    }
    const isStale = [...(this.surroundings.stale ?? [])].some((kind) => follows(attribute, kind, path));
    const holds = this.isKept && !isStale && outlastsUpdate(attribute, this.decision.difference.changed);
    return holds ? recordedResource(this.evaluator, this.instance).attribute(name, path) : UNKNOWN;
  }
}
