// Views of stacks and resources as they are recorded.
import type { Attribute, CompositeState, Document, Member, NestedStack, ResourceType } from '../plugin/index.js';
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
} from '../template/index.js';
import type { Instance } from './instance.js';
import { childLayout, type Layout, rootLayout, type StackIdentity } from './layout.js';
import { SHOW } from './outline.js';
import { PROVIDER } from './provider.js';
import { InstanceState, type Properties } from './resource-state.js';
import { markEchoes } from './secrets.js';
import type { Session } from './session.js';
import { type ResourceView, StackView } from './stack-view.js';
import type { StackNode } from './tree.js';

export function identityOf(session: Session, { row }: StackNode): StackIdentity {
  return { id: row.id, name: row.name, projectId: row.projectId, region: session.options.region };
}

/** Inside `Reader.settle`. */
export function layoutOf(session: Session, stack: StackNode): Layout | Unknown {
  const known = session.layouts.get(stack);
  if (known) return known;
  const { rootId, goalId } = stack.row;
  const { services, tree } = session.options;
  const program =
    session.programs.get(goalId) ??
    session.reader.need(`goal ${goalId}`, async () => services?.programs.load(rootId, goalId));
  if (isUnknown(program) || !program) return UNKNOWN;
  session.programs.set(goalId, program);

  const goal = tree?.goalOf(stack);
  const identity = identityOf(session, stack);
  const ignore = (): void => {};
  const layout = goal
    ? childLayout(program, stack.path, goal, identity, ignore)
    : rootLayout(program, identity, 'error', ignore);
  if (!layout) throw new Error(`The stored template of ${stack.row.name} cannot be read.`);
  session.layouts.set(stack, layout);
  return layout;
}

export function availabilityZones(session: Session): Value {
  if (!session.options.cloud) return UNKNOWN;
  return session.reader.need('zones', async () => {
    const reply = await session.cloud
      .service('compute')
      .get<{ availabilityZoneInfo: { zoneName: string }[] }>('/os-availability-zone');
    return reply.availabilityZoneInfo.map(({ zoneName }) => zoneName);
  });
}

/** A stack that does not exist yet has no resources and no outputs. */
export function recordedStack(session: Session, stack: StackNode | undefined): StackView {
  function* names(): Generator<string> {
    const goal = stack && session.options.tree?.goalOf(stack);
    yield* goal?.members?.keys() ?? [];
    for (const { name, current } of stack?.instances() ?? []) if (current && !goal?.members?.has(name)) yield name;
  }
  return new StackView(session.reader, {
    get arn() {
      return stack ? stackArn(stack.row) : UNKNOWN;
    },
    layout: () => (stack ? layoutOf(session, stack) : UNKNOWN),
    names,
    resource(name) {
      const instance = stack?.current(name);
      return instance && recordedResource(session, instance);
    },
    availabilityZones: () => availabilityZones(session),
  });
}

export function recordedResource(session: Session, instance: Instance): ResourceView {
  const view = session.views.get(instance) ?? new RecordedResource(session, instance);
  session.views.set(instance, view);
  return view;
}

export class CompositeInstanceState extends InstanceState implements CompositeState<Properties> {
  constructor(
    session: Session,
    instance: Instance,
    values: ValueMap,
    readonly nested: NestedStack,
  ) {
    super(session, instance, values);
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
  private fetched: Map<string, Value> | undefined;

  constructor(
    private readonly session: Session,
    private readonly instance: Instance,
  ) {
    this.type = session.typeOf(instance).handlers;
    const child = session.options.tree?.childOf(instance);
    this.nested = child && recordedStack(session, child);
    this.state = this.nested
      ? new CompositeInstanceState(session, instance, instance.values, this.nested)
      : new InstanceState(session, instance);
  }

  get member(): Member {
    return memberOf(this.instance);
  }

  reference(): Value {
    const { type, state, instance } = this;
    if (instance.physicalId === undefined) return null;
    if (state instanceof CompositeInstanceState) return type.composite?.reference?.(state) ?? instance.physicalId;
    return type.referenceId?.(state) ?? instance.physicalId;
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
    const { type, state, instance, session } = this;
    const known = instance.attributes.has(name) ? instance.attributes.get(name) : this.fetched?.get(name);
    if (known !== undefined) return known;
    return session.reader.need(`${instance.id} ${name}`, async (share) => {
      const document = async (): Promise<Document> => {
        const found = await share(instance.id, async () => type.read?.(state));
        if (!found) throw new Gone();
        return found;
      };
      const plain = await attribute.fetch(state, document).catch((error) => {
        if (!(error instanceof Gone)) throw error;
      });
      const value = attribute.secret ? secret(fromPlain(plain)) : markEchoes(fromPlain(plain), instance.values);
      if (attribute.freshness === 'live' || value === null || instance.progress.phase !== 'live') return value;
      if (session.onAttributeFetched) {
        instance.attributes = new Map(instance.attributes).set(name, value);
        session.onAttributeFetched(instance);
      } else {
        this.fetched = (this.fetched ?? new Map()).set(name, value);
      }
      return value;
    });
  }
}

/** The cloud has no document for the resource, so its attributes are null. */
class Gone extends Error {}
