// What an operator's plugin can do beside adding types: extend one, add a constraint, and judge whole plans.
import type { Cloud } from '../openstack/cloud.js';
import type { Props } from '../template/schema/schema.js';
import type { Attribute } from './attribute.js';
import type { Change, CheckContext, Context, PlannedMembers } from './context.js';

/** Goes up when the contract changes. A plugin names the version that it was written for with `export const contract`. */
export const CONTRACT_VERSION = 2;

/** Runs the handler of the type that is extended. */
export type Next = () => Promise<void>;

export interface ExtensionHandlers<P> {
  /** More properties and attributes. */
  readonly properties?: Props;
  readonly attributes?: Readonly<Record<string, Attribute<P>>>;
  /** Runs after the type's own check. `validate` has no cloud, so there it ends at its first use of one. */
  check?(context: CheckContext<P> & { readonly cloud: Cloud }): void | Promise<void>;
  create?(context: Context<P>, next: Next): Promise<void>;
  update?(context: Context<P>, change: Change<P>, next: Next): Promise<void>;
  delete?(context: Context<P>, next: Next): Promise<void>;
}

export interface Extension<P = Record<string, unknown>> extends ExtensionHandlers<P> {
  readonly extends: string;
}

/** The type keeps its schema and its handlers. `P` names the properties that these handlers read. */
export function extendResource<P = Record<string, string>>(type: string, handlers: ExtensionHandlers<P>): Extension<P> {
  return { ...handlers, extends: type };
}

export interface PlannedResource {
  /** Names joined with `/`. */
  readonly path: string;
  /** What its type resolves to, after providers and the registry. For AWS::EC2::Instance that is OS::Nova::Server. */
  readonly type: string;
  readonly action: 'none' | 'create' | 'update' | 'replace' | 'delete';
  readonly properties: PlannedMembers<Record<string, unknown>>;
  /** What it is or holds is not known until the apply. */
  readonly deferred: boolean;
}

export interface PolicyContext {
  readonly stack: { readonly name: string; readonly projectId: string };
  readonly user: { readonly id: string; readonly name: string };
  /** All of them, at every depth, changed or not. */
  readonly resources: readonly PlannedResource[];
  readonly cloud: Cloud;
  /** With a resource, the error points at its line. */
  refuse(message: string, resource?: PlannedResource): void;
}

/** Sees each plan of a create or an update, and may refuse it. */
export interface Policy {
  readonly policy: string;
  judge(context: PolicyContext): void | Promise<void>;
}

export function definePolicy(name: string, judge: Policy['judge']): Policy {
  return { policy: name, judge };
}
