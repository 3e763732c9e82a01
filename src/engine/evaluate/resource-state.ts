// An instance as its type's handlers see it.

import type {
  Cloud,
  CompositeState,
  Deployments,
  GuestAccess,
  ReadContext,
  SoftwareConfigReader,
  StackInfo,
} from '../../plugin/index.js';
import { stackArn, unwrap, type Value, type ValueMap } from '../../template/index.js';
import { type Instance, isOutgoing } from '../model/instance.js';
import type { Properties } from '../model/properties.js';
import { plainProperties } from '../model/properties.js';
import type { Evaluator } from './evaluator.js';
import { guestAccess } from './guest-access.js';

/** `STACK-RESOURCE-SUFFIX`, cut in the middle as Heat does where it is too long. */
export function defaultNameOf(instance: Instance, limit = 255): string {
  const name = instance.features.defaultName ?? `${instance.stack.row.name}-${instance.name}-${instance.id.slice(-12)}`;
  return name.length <= limit ? name : `${name.slice(0, 2)}-${name.slice(3 - limit)}`;
}

export class InstanceState implements ReadContext<Properties> {
  private plain: Properties | undefined;

  constructor(
    protected readonly evaluator: Evaluator,
    protected readonly instance: Instance,
    readonly values: ValueMap = instance.values,
  ) {}

  get name(): string {
    return this.instance.name;
  }

  get stack(): StackInfo {
    const { id, name, rootId, projectId } = this.instance.stack.row;
    return { id, name, rootId, projectId };
  }

  get properties(): Properties {
    this.plain ??= plainProperties(this.values);
    return this.plain;
  }

  get metadata(): Value {
    return this.instance.metadata;
  }

  get updatePolicy(): ValueMap {
    return this.instance.updatePolicy;
  }

  get definitions(): CompositeState<Properties>['definitions'] {
    const { tree } = this.evaluator.options;
    const child = tree?.childOf(this.instance);
    return child && tree?.goalOf(child)?.members;
  }

  get physicalId(): string | undefined {
    return this.instance.physicalId;
  }

  get data(): Instance['data'] {
    return this.instance.data;
  }

  get cloud(): Cloud {
    return this.evaluator.cloud;
  }

  get softwareConfigs(): SoftwareConfigReader {
    return this.evaluator.softwareConfigs;
  }

  get deployments(): Deployments {
    return this.evaluator.project.deployments;
  }

  get guest(): GuestAccess {
    return guestAccess(this.evaluator, this.instance);
  }

  get marker(): string {
    return this.instance.id;
  }

  protected noticed(_sibling: Instance): void {}

  // Handlers take their context apart, so its functions must work without `this`.
  get sibling(): ReadContext<Properties>['sibling'] {
    return (reference) => {
      const found = findByReference(this.evaluator, reference);
      if (found) this.noticed(found);
      return found && Object.assign(new InstanceState(this.evaluator, found), { type: found.resolvedType });
    };
  }

  get holdersOf(): ReadContext<Properties>['holdersOf'] {
    const { evaluator, instance } = this;
    return (key) =>
      (evaluator.relatives?.holdersOf(key) ?? [])
        .filter(({ id }) => id !== instance.id)
        .map((other) => Object.assign(new InstanceState(evaluator, other), { isOutgoing: isOutgoing(other) }));
  }

  get isWanted(): ReadContext<Properties>['isWanted'] {
    return async (key) => this.evaluator.relatives?.isWanted(key, this.instance) ?? false;
  }

  get idOf(): (kind: string, given: string) => string {
    return (kind, given) => this.instance.names?.[`${kind} ${given}`] ?? given;
  }

  get formerId(): string | undefined {
    return this.instance.features.formerId;
  }

  get defaultName(): (limit?: number) => string {
    return (limit) => defaultNameOf(this.instance, limit);
  }

  get recordedIds(): (type: string) => Promise<ReadonlySet<string>> {
    return (type) => this.evaluator.recordedIds(type);
  }
}

/** Keeps the evaluator's index of references up to date, once there is one. */
export function indexReference(evaluator: Evaluator, instance: Instance): void {
  const { references } = evaluator;
  if (!references || instance.physicalId === undefined) return;
  references.set(instance.physicalId, instance);
  const { referenceId } = evaluator.findType(instance)?.handlers ?? {};
  const child = evaluator.options.tree?.childOf(instance);
  const reference = referenceId
    ? unwrap(referenceId(new InstanceState(evaluator, instance)))
    : child && stackArn(child.row);
  if (typeof reference === 'string' && (instance.current || !references.has(reference)))
    references.set(reference, instance);
}

/** The instance that `get_resource` gave this for. It may be anywhere in the tree, since references are passed down. */
export function findByReference(evaluator: Evaluator, reference: string): Instance | undefined {
  if (!evaluator.references) {
    evaluator.references = new Map();
    for (const instance of evaluator.options.tree?.instances() ?? []) indexReference(evaluator, instance);
  }
  const found = evaluator.references.get(reference);
  return found?.stack.named(found.name).includes(found) ? found : undefined;
}
