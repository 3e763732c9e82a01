// Resources, and the constructors of their types.
import type { Anything, Condition, Mapping, Members, OneOf, Step, Text } from './inputs.js';
import { type Declared, knownName, type Ref, refOf, type Shape } from './ref.js';
import { copyOf, currentScope, declare, type Unit } from './scope.js';
import { ProgramError } from './site.js';

/** As a value, it is its id. */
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

export interface ResourceType<Properties, Attributes> {
  (
    name: string,
    ...rest: object extends Properties
      ? [properties?: Members<Properties>, options?: ResourceOptions]
      : [properties: Members<Properties>, options?: ResourceOptions]
  ): Resource<Attributes>;
  readonly type: string | URL;
  /** Only for the compiler. */
  readonly '~properties'?: Properties;
}

/** What is known of an attribute's value. A `secret` one is a string. */
export type AttributeShapes = Readonly<Record<string, Shape | 'secret'>>;

export function declareResource(
  given: string,
  type: string | URL,
  properties: unknown,
  options: ResourceOptions = {},
  nested?: Unit,
): Declared {
  const scope = currentScope();
  const name = scope.prefix + knownName(given);
  if (name.includes('/')) throw new ProgramError(`The name "${name}" may not hold "/".`);
  const body = copyOf({ name, type, properties: properties ?? {}, options }) as ResourceDraft;
  declare(scope.unit.resources, 'resource', ['', name], { body, scope, nested });
  return { kind: 'resource', owner: scope.unit, name, path: [], shape: 'string' };
}

function resourceOf<Attributes>(term: Declared, shapes: AttributeShapes): Resource<Attributes> {
  function getAttr(...path: Step[]): Ref {
    const [first] = path;
    const known = typeof first === 'string' && Object.hasOwn(shapes, first) ? shapes[first] : undefined;
    const shape = known === 'secret' ? 'string' : known;
    return refOf({
      ...term,
      kind: 'attribute',
      path,
      shape: path.length === 1 ? shape : undefined,
      hidden: known === 'secret',
    });
  }
  const attr = new Proxy({}, { get: (_, name) => (typeof name === 'string' ? getAttr(name) : undefined) });
  return refOf(term, { attr, getAttr }) as Resource<Attributes>;
}

/** A typed constructor for a type's name or a template's path. `convect bindings` writes such calls. */
export function resourceType<Properties, Attributes>(
  type: string | URL,
  shapes: AttributeShapes = {},
): ResourceType<Properties, Attributes> {
  const construct = (name: string, properties?: unknown, options?: ResourceOptions): Resource<Attributes> =>
    resourceOf(declareResource(name, type, properties, options), shapes);
  return Object.assign(construct, { type }) as ResourceType<Properties, Attributes>;
}

/** A resource of any type, with no check by the compiler: a plugin's, one that an environment maps, or a template. */
export const resource = (name: string, type: string | URL, properties?: Mapping, options?: ResourceOptions): Resource =>
  resourceOf(declareResource(name, type, properties, options), {});
