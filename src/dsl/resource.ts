// Resources, and the constructors of their types.
import type { Resource, ResourceDraft, ResourceOptions, Unit } from './declarations.js';
import type { Mapping, Members, Ref, Step } from './inputs.js';
import { knownName, refOf } from './ref.js';
import { copyOf, currentScope, declare } from './scope.js';
import { ProgramError } from './site.js';
import type { Declared, Shape } from './terms.js';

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
