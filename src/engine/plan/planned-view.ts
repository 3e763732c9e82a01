// What a plan expects a resource to answer once the apply has reached it.
import type { Member } from '../../plugin/index.js';
import { fromPlain, secret, selectPath, UNKNOWN, type Unknown, type Value } from '../../template/index.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { SHOW } from '../evaluate/outline.js';
import { CompositeInstanceState, declaredAttribute, memberOf, recordedResource } from '../evaluate/recorded.js';
import { InstanceState } from '../evaluate/resource-state.js';
import type { ResourceView, StackView } from '../evaluate/stack-view.js';
import type { Instance } from '../model/instance.js';
import type { Decision } from './decide.js';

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
    private readonly nested?: StackView,
  ) {
    const { action } = decision.difference;
    this.isKept = action === 'none' || action === 'update';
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
    return this.isKept ? recordedResource(this.evaluator, this.instance).reference() : UNKNOWN;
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
      return name === SHOW && this.nested?.output(SHOW) === undefined
        ? null
        : handlers.composite.attribute(this.state, name, path);
    }
    if (attribute && 'compute' in attribute && attribute.inPlan) {
      const value = fromPlain(attribute.compute(this.state));
      return selectPath(attribute.secret ? secret(value) : value, path) ?? null;
    }
    const isStable = attribute && 'freshness' in attribute && attribute.freshness === 'stable';
    const holds = this.isKept && (isStable || this.decision.difference.changed.size === 0);
    return holds ? recordedResource(this.evaluator, this.instance).attribute(name, path) : UNKNOWN;
  }
}
