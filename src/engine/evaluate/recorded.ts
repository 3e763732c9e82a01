// Views of stacks and resources as they are recorded.

import type { Attribute, CompositeState, Document, Member, NestedStack, ResourceType } from '../../plugin/index.js';
import {
  fromPlain,
  isUnknown,
  secret,
  selectPath,
  stackArn,
  suggest,
  UNKNOWN,
  type Unknown,
  type Value,
  type ValueMap,
} from '../../template/index.js';
import type { Instance, StackNode } from '../model/instance.js';
import { hasSecretId } from '../model/instance-record.js';
import { childLayout, type Layout, rootLayout, type StackIdentity } from '../model/layout.js';
import type { Properties } from '../model/properties.js';
import { markEchoes } from '../model/secrets.js';
import { PROVIDER } from '../types/provider.js';
import type { Evaluator } from './evaluator.js';
import { SHOW } from './outline.js';
import { InstanceState } from './resource-state.js';
import { type ResourceView, StackView } from './stack-view.js';

export function identityOf(evaluator: Evaluator, { row }: StackNode): StackIdentity {
  return { id: row.id, name: row.name, projectId: row.projectId, region: evaluator.options.region };
}

/** Inside `Fetcher.settle`. */
export function layoutOf(evaluator: Evaluator, stack: StackNode): Layout | Unknown {
  const known = evaluator.layouts.get(stack);
  if (known) return known;
  const { rootId, goalId } = stack.row;
  const { services, tree } = evaluator.options;
  const parsedGoal =
    evaluator.parsedGoals.get(goalId) ??
    evaluator.fetcher.need(`goal ${goalId}`, async () => services?.parsedGoals.load(rootId, goalId));
  if (isUnknown(parsedGoal) || !parsedGoal) return UNKNOWN;
  evaluator.parsedGoals.set(goalId, parsedGoal);

  const goal = tree?.goalOf(stack);
  const identity = identityOf(evaluator, stack);
  const ignore = (): void => {};
  const layout = goal
    ? childLayout(parsedGoal, stack.path, goal, identity, ignore)
    : rootLayout(parsedGoal, identity, 'error', ignore);
  if (!layout) throw new Error(`The stored template of ${stack.row.name} cannot be read.`);
  evaluator.layouts.set(stack, layout);
  return layout;
}

export function availabilityZones({ options: { cloud }, catalog, fetcher }: Evaluator): Value {
  const { listZones } = catalog;
  return cloud && listZones ? fetcher.need('zones', () => listZones(cloud)) : UNKNOWN;
}

/** A stack that does not exist yet has no resources and no outputs. */
export function recordedStack(evaluator: Evaluator, stack: StackNode | undefined): StackView {
  function* names(): Generator<string> {
    const goal = stack && evaluator.options.tree?.goalOf(stack);
    yield* goal?.members?.keys() ?? [];
    for (const { name, current } of stack?.instances() ?? []) if (current && !goal?.members?.has(name)) yield name;
  }
  return new StackView(evaluator.fetcher, {
    get arn() {
      return stack ? stackArn(stack.row) : UNKNOWN;
    },
    layout: () => (stack ? layoutOf(evaluator, stack) : UNKNOWN),
    names,
    resource(name) {
      const instance = stack?.current(name);
      return instance && recordedResource(evaluator, instance);
    },
    availabilityZones: () => availabilityZones(evaluator),
  });
}

export function recordedResource(evaluator: Evaluator, instance: Instance): ResourceView {
  const view = evaluator.views.get(instance) ?? new RecordedResource(evaluator, instance);
  evaluator.views.set(instance, view);
  return view;
}

export class CompositeInstanceState extends InstanceState implements CompositeState<Properties> {
  constructor(
    evaluator: Evaluator,
    instance: Instance,
    values: ValueMap,
    readonly nested: NestedStack,
  ) {
    super(evaluator, instance, values);
  }
}

export function declaredAttribute(type: ResourceType, name: string): Attribute<Properties> | undefined {
  return type.attributes && Object.hasOwn(type.attributes, name) ? type.attributes[name] : type.otherAttribute?.(name);
}

export function memberOf({ name, physicalId, status, createdAt }: Instance): Member {
  return { name, physicalId, failed: status === 'FAILED', createdAt };
}

class RecordedResource implements ResourceView {
  private readonly type: ResourceType;
  private readonly state: InstanceState;
  private readonly nested: StackView | undefined;

  constructor(
    private readonly evaluator: Evaluator,
    private readonly instance: Instance,
  ) {
    this.type = evaluator.typeOf(instance).handlers;
    const child = evaluator.options.tree?.childOf(instance);
    this.nested = child && recordedStack(evaluator, child);
    this.state = this.nested
      ? new CompositeInstanceState(evaluator, instance, instance.values, this.nested)
      : new InstanceState(evaluator, instance);
  }

  get member(): Member {
    return memberOf(this.instance);
  }

  reference(): Value {
    const { type, state, instance } = this;
    if (instance.physicalId === undefined) return null;
    if (state instanceof CompositeInstanceState) return type.composite?.reference?.(state) ?? instance.physicalId;
    return type.referenceId?.(state) ?? (hasSecretId(instance) ? secret(instance.physicalId) : instance.physicalId);
  }

  attributeNames(): readonly string[] | Unknown {
    if (this.type === PROVIDER.handlers) return this.nested?.outputNames() ?? [];
    return Object.keys(this.type.attributes ?? {});
  }

  attribute(name: string, path: readonly Value[]): Value {
    const { type, state, instance } = this;
    if (instance.physicalId === undefined || type.open) return null;
    const attribute = declaredAttribute(type, name);
    const isShow = name === SHOW && !attribute && (!this.nested || this.nested.output(SHOW) === undefined);
    if (isShow)
      return selectPath(this.fetch(SHOW, { freshness: 'live', fetch: (_, document) => document() }), path) ?? null;
    if (state instanceof CompositeInstanceState && type.composite && (!attribute || 'ofMembers' in attribute)) {
      return type.composite.attribute(state, name, path);
    }
    if (!attribute || 'ofMembers' in attribute) {
      const error = new Error(`The resource "${instance.name}" (${instance.type}) has no attribute "${name}".`);
      throw Object.assign(error, { suggestion: suggest(name, Object.keys(type.attributes ?? {})) });
    }
    const value = 'compute' in attribute ? fromPlain(attribute.compute(state)) : this.fetch(name, attribute);
    return selectPath(attribute.secret ? secret(value) : value, path) ?? null;
  }

  private fetch(name: string, attribute: Extract<Attribute<Properties>, { freshness: unknown }>): Value {
    const { type, state, instance, evaluator } = this;
    evaluator.consulted.add(instance);
    const known = instance.attributes.has(name)
      ? instance.attributes.get(name)
      : evaluator.unrecorded.get(instance)?.get(name);
    if (known !== undefined) return known;
    if (attribute.onRequest && evaluator.options.makesNothing) return UNKNOWN;
    return evaluator.fetcher.need(`${instance.id} ${name}`, async (share) => {
      const document = async (): Promise<Document> => {
        const found = await share(instance.id, async () => type.read?.(state));
        if (!found) throw new Gone();
        return found;
      };
      const plain = await attribute.fetch(state, document).catch((error) => {
        if (!(error instanceof Gone)) throw error;
      });
      const value = attribute.secret ? secret(fromPlain(plain)) : markEchoes(fromPlain(plain), instance.values);
      if (attribute.freshness === 'live' || value === null || instance.lifecycle.phase !== 'live') return value;
      if (evaluator.onAttributeFetched) {
        instance.attributes = new Map(instance.attributes).set(name, value);
        evaluator.onAttributeFetched(instance);
      } else {
        evaluator.unrecorded.set(instance, new Map(evaluator.unrecorded.get(instance)).set(name, value));
      }
      evaluator.relatives?.note(instance);
      return value;
    });
  }
}

/** The cloud has no document for the resource, so its attributes are null. */
class Gone extends Error {}
