// An instance as its type's handlers see it.

import type {
  Cloud,
  CompositeState,
  Deployments,
  GuestAccess,
  ReadContext,
  SoftwareConfigReader,
  StackInfo,
} from '../plugin/index.js';
import { toPlain, type Value, type ValueMap } from '../template/index.js';
import { StoredDeployments } from './deployments.js';
import { guestAccess } from './guest-access.js';
import type { Instance } from './instance.js';
import type { Session } from './session.js';

export type Properties = Record<string, unknown>;

export const plainProperties = (values: ValueMap): Properties => toPlain(values) as Properties;

/** `STACK-RESOURCE-SUFFIX`, cut in the middle as Heat does where it is too long. */
export function defaultNameOf(instance: Instance, limit = 255): string {
  const name = instance.progress.defaultName ?? `${instance.stack.row.name}-${instance.name}-${instance.id.slice(-12)}`;
  return name.length <= limit ? name : `${name.slice(0, 2)}-${name.slice(3 - limit)}`;
}

export class InstanceState implements ReadContext<Properties> {
  private plain: Properties | undefined;

  constructor(
    protected readonly session: Session,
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
    const { tree } = this.session.options;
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
    return this.session.cloud;
  }

  get softwareConfigs(): SoftwareConfigReader {
    return this.session.softwareConfigs;
  }

  get deployments(): Deployments {
    const { services } = this.session.options;
    if (!services) throw new Error('There is no state, so there are no deployments.');
    return new StoredDeployments(services.store, this.stack.projectId);
  }

  get guest(): GuestAccess {
    return guestAccess(this.session, this.instance);
  }

  get marker(): string {
    return this.instance.id;
  }

  protected noticed(_sibling: Instance): void {}

  // Handlers take their context apart, so its functions must work without `this`.
  get sibling(): ReadContext<Properties>['sibling'] {
    return (reference) => {
      const found = this.session.siblings.find(reference);
      if (found) this.noticed(found);
      return found && Object.assign(new InstanceState(this.session, found), { type: found.resolvedType });
    };
  }

  get defaultName(): (limit?: number) => string {
    return (limit) => defaultNameOf(this.instance, limit);
  }

  get recordedIds(): (type: string) => Promise<ReadonlySet<string>> {
    return (type) => this.session.recordedIds(this.stack.projectId, type);
  }
}
