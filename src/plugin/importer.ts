// How `import` learns what a project has, and how to write it as a template.
import type { Cloud, Document } from '../openstack/cloud.js';

/** Something that a template names but does not make. It becomes a parameter. */
export interface Outside {
  /** The finder of such things, such as `glance.image`. */
  readonly kind: string;
  readonly name?: unknown;
}

export interface Links {
  /** Whether the thing is a resource of the template. */
  has(id: unknown): boolean;
  /** `get_resource` if it is, and else `get_param`. Nothing for a thing that another resource has absorbed. */
  to(id: unknown, outside: Outside): object | undefined;
}

export interface Importable {
  readonly type: string;
  readonly physicalId: string;
  /** What others call it in the lists below and in `Links`, where its physical id is not its own. */
  readonly id?: string;
  /** Such as `network`, for messages and for the resource's name. */
  readonly noun: string;
  readonly name?: unknown;
  readonly tags?: unknown;
  /** Why it is never imported. */
  readonly leftOut?: string;
  /** A stack that manages this other thing manages it too. */
  readonly madeBy?: string;
  /** What comes with it when it is chosen. */
  readonly needs?: readonly unknown[];
  /** It comes with this other thing when that is chosen, as a listener does with its load balancer. */
  readonly partOf?: unknown;
  /** What it depends on, although none of its properties names it. */
  readonly after?: readonly unknown[];
  /** For a link between things: it is imported when all of them are. */
  readonly joins?: readonly unknown[];
  /** Things that its properties describe, so that they get no resource of their own. */
  readonly absorbs?: readonly string[];
  /** By the id of something that the cloud made for it, the attribute that gives that id. */
  readonly gives?: Readonly<Record<string, string>>;
  /** Properties that the cloud does not show. The template ignores them, so that adding one replaces nothing. */
  readonly unknown?: readonly string[];
  /** What the template cannot say of it. */
  readonly notices?: readonly string[];
  /** Those that are absent, null or at their default are dropped. */
  properties(links: Links): Readonly<Record<string, unknown>>;
}

export interface Importer {
  readonly service: string;
  /**
   * All that the caller's project has of the service's things. It only reads. `claimed` has the ids of those that another
   * tool manages as resources of their own, so no other thing may absorb them.
   */
  list(cloud: Cloud, claimed: ReadonlySet<string>): Promise<Importable[]>;
}

/** How a built-in type's objects are listed. `Convect::Lookup` and `import` derive from it. */
export interface Inventory {
  /** What a look-up calls them, such as `load_balancer`. */
  readonly kind: string;
  readonly service: string;
  /** All that the caller can see, each with an `id` and without secrets. It may use `filters` to shorten the list. */
  list(cloud: Cloud, filters: Document): Promise<Document[]>;
  /** Absent if the type is not imported, or if its service's importer finds it. */
  readonly importables?: Importer['list'];
}
