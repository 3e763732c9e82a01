// What a program declares, as it is recorded before it becomes a template.
import type { Anything, Condition, Flag, List, Mapping, Members, OneOf, Ref, Step, Text } from './inputs.js';
import type { Site } from './site.js';

/** A declared resource. Used as a value, it stands for the id of the resource. */
export interface Resource<Attributes = unknown> extends Ref<string> {
  readonly attr: { readonly [K in keyof Attributes]: Ref<Attributes[K]> };
  /** An attribute that the type does not declare, such as an output of a group's members. */
  getAttr(...path: Step[]): Ref;
}

/** A string is a resource's whole name in the template. */
export type Dependency = Resource | string;

export interface ResourceOptions {
  readonly description?: string;
  /** Only for an order that no reference shows. */
  readonly depends_on?: Dependency | readonly Dependency[];
  readonly condition?: Condition;
  readonly metadata?: Mapping;
  readonly update_policy?: Mapping;
  readonly deletion_policy?: OneOf<'Delete' | 'Retain' | 'Snapshot'>;
  readonly external_id?: Text;
  /** Heat does not have this. */
  readonly lifecycle?: Members<{
    /** Refuses to replace, erase or delete it, until a program says `protect: false`. */
    protect?: Flag;
    /** `PROPERTY` or `PROPERTY.KEY`: what someone else manages once it is made. */
    ignore?: List<Text>;
    replace?: OneOf<'create_first' | 'delete_first'>;
  }>;
  /** A template, or a published one's name, that stands for the type. Heat does not have this. */
  readonly provider?: string | URL;
}

/** A resource as a transform sees it, and may change it. */
export interface ResourceDraft<Properties = Record<string, Anything>> {
  readonly name: string;
  type: string | URL;
  properties: Properties;
  options: { -readonly [K in keyof ResourceOptions]: ResourceOptions[K] };
}

export interface Declaration<T = unknown> {
  readonly site: Site | undefined;
  readonly body: T;
}

export interface ResourceDeclaration extends Declaration<ResourceDraft> {
  readonly scope: Scope;
  /** The template that the resource stands for, if it is a nested component. */
  readonly nested?: Unit;
}

/** One template: the stack's own, or that of a nested component. */
export interface Unit {
  readonly parent?: Unit;
  /** The names of the resources that lead from the stack to this template. */
  readonly path: readonly string[];
  readonly parameters: Map<string, Declaration<Record<string, unknown>>>;
  readonly conditions: Map<string, Declaration>;
  readonly resources: Map<string, ResourceDeclaration>;
  /** Checks that run after the transforms, and throw what is wrong. */
  readonly checks: (() => void)[];
  readonly outputs: Map<string, Declaration<{ value: unknown; description?: string; condition?: Condition }>>;
}

/** The body of a stack or of a component. */
export interface Scope {
  readonly parent?: Scope;
  readonly root: Unit;
  readonly unit: Unit;
  /** Starts the names of its resources. */
  readonly prefix: string;
  /** Starts the names of its parameters, conditions and outputs, which all belong to the root. */
  readonly rootPrefix: string;
  /** The conditions and dependencies that enclosing components, unless nested, put on its resources. */
  readonly conditions: readonly Condition[];
  readonly dependencies: readonly Dependency[];
  readonly components: Map<string, Declaration>;
  readonly transforms: ((resource: ResourceDraft) => void)[];
}
