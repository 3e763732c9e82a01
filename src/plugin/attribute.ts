import type { Document } from '../openstack/cloud.js';
import type { ReadContext, ResourceState } from './context.js';

/**
 * How long a value holds: for the resource's life, until Convect next changes the resource, or not at all.
 * A plan knows a stable attribute even of a resource that it will update.
 */
export type Freshness = 'stable' | 'cached' | 'live';

export type AttributeKind = 'string' | 'integer' | 'boolean' | 'list' | 'map';

interface Described {
  readonly description?: string;
  readonly kind?: AttributeKind;
  readonly secret?: boolean;
  /** Fetching it makes something in the cloud, such as a console's URL. So it is fetched only for one who names it. */
  readonly onRequest?: boolean;
}

/** Values may be plain data or exact values. */
export type Attribute<P> = Described &
  (
    | {
        readonly freshness: Freshness;
        /** For a cached one: the only properties whose change can alter it. Without this, any can. */
        readonly dependsOn?: readonly string[];
        /** Whether this kind of change to another resource, as its `affects` names it, can alter the part at `path`. */
        follows?(kind: string, path: readonly unknown[]): boolean;
        /** `document` gives what the type's `read` gives, and attributes that are fetched together share that call. */
        fetch(context: ReadContext<P>, document: () => Promise<Document>): Promise<unknown>;
      }
    | {
        /** Needs no call. A plan runs it too, with the planned `values`, if `inPlan` says that it reads nothing else. */
        compute(state: ResourceState<P>): unknown;
        readonly inPlan?: boolean;
      }
    | {
        /** The type's `composite.attribute` gives it. */
        readonly ofMembers: true;
      }
  );

function field<P>(
  freshness: Freshness,
  name: string,
  about?: Described & { dependsOn?: readonly string[] },
): Attribute<P> {
  return { ...about, freshness, fetch: async (_context, document) => (await document())[name] };
}

/** From names to a kind, a description and `dependsOn`. */
type Fields = Readonly<Record<string, readonly [kind: AttributeKind, description: string, dependsOn?: string[]]>>;

function fields(freshness: Freshness): (declared: Fields) => Record<string, Attribute<unknown>> {
  return (declared) =>
    Object.fromEntries(
      Object.entries(declared).map(([name, [kind, description, dependsOn]]) => [
        name,
        field(freshness, name, { kind, description, dependsOn }),
      ]),
    );
}

export const attr = {
  /** Members of the document that `read` gives, under their own names. So are `cached` and `live`. */
  stable: fields('stable'),
  cached: fields('cached'),
  live: fields('live'),
  /** A member of that document with another name. */
  field,
};
