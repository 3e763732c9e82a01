// What resource types see of a cloud.

/** A JSON document of the cloud. Callers say which members they rely on. */
export type Document = Record<string, unknown>;

export type Query = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

export type Method = 'GET' | 'HEAD' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export interface RequestOptions {
  readonly query?: Query;
  readonly headers?: Readonly<Record<string, string>>;
  /** The highest microversion to use, where a later one removed something. */
  readonly microversion?: string;
  /** Whether the call may be sent again after its reply was lost. By default, all but POST and PATCH may. */
  readonly repeatable?: boolean;
}

export interface Reply {
  readonly status: number;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly body: Buffer;
}

/** How to read items of one kind, singly or many at once. */
export interface Collection {
  /** An item is at `PATH/ID`. */
  readonly path: string;
  /** The member that wraps an item; absent where items come bare. */
  readonly item?: string;
  /** The member that holds the list. */
  readonly items: string;
  /** The member that identifies an item, if not `id`. */
  readonly id?: string;
  /** Where whole items are listed. Only with this, or `filtersById`, does a list serve in place of reads. */
  readonly listPath?: string;
  /** The list takes several `id` filters. */
  readonly filtersById?: boolean;
  /** In which its items are read, if not the highest. */
  readonly microversion?: string;
}

/**
 * One service of the catalog. Paths are relative to its versioned root: `/networks`, `/servers/ID`. A reply that is not of
 * the service's usual shape is thrown as `CloudUnavailable`; `request` gives a body of any shape.
 */
export interface Service {
  get<T = Document>(path: string, options?: RequestOptions): Promise<T>;
  post<T = Document>(path: string, body?: unknown, options?: RequestOptions): Promise<T>;
  put<T = Document>(path: string, body?: unknown, options?: RequestOptions): Promise<T>;
  patch<T = Document>(path: string, body?: unknown, options?: RequestOptions): Promise<T>;
  delete(path: string, options?: RequestOptions): Promise<void>;
  /** Every item of the list named `key`, from all pages. */
  list<T = Document>(path: string, key: string, options?: RequestOptions): Promise<T[]>;
  /** An item as it is now, or `undefined` if it is gone. Many polls at a time share a list call where that is cheaper. */
  poll<T = Document>(collection: Collection, id: string): Promise<T | undefined>;
  /** The items with this value in a field, of which the list takes several. Many such calls at a time share one list. */
  listBy<T = Document>(collection: Collection, field: string, value: string): Promise<T[]>;
  /** For bodies that are not JSON, and for a reply's headers. */
  request(method: Method, path: string, options?: RequestOptions & { body?: string | Uint8Array }): Promise<Reply>;
  /** Whether calls can use this microversion. */
  supports(microversion: string): Promise<boolean>;
  /** The versioned root. */
  url(): Promise<string>;
}

export interface Identity {
  readonly authUrl: string;
  readonly projectId: string;
  readonly userId: string;
  readonly userName: string;
  readonly roles: readonly string[];
  readonly region?: string;
}

export interface Elsewhere {
  readonly region?: string;
  readonly auth?: Readonly<Record<string, string>>;
  /** The text of an authority's certificate. */
  readonly ca?: string;
  readonly insecure?: boolean;
}

export interface ComputeFlavor {
  readonly id: string;
  readonly name: string;
  readonly vcpus: number;
  /** In MB. */
  readonly ram: number;
  /** In GB. */
  readonly disk: number;
}

export interface Cloud {
  /** For messages: its name in clouds.yaml, or its address. */
  readonly name: string;
  /** Logs in, if that has not happened yet. */
  identity(): Promise<Identity>;
  hasService(type: string): Promise<boolean>;
  /** A service by its official type, such as `compute`, `network`, `image` or `block-storage`. */
  service(type: string): Service;
  /**
   * Shares a read among all who ask the same `question`, as the members of a group do. Its answer or error serves for 30 seconds,
   * in one plan and its apply. If the question ends with a space and an id, it is asked anew once the stack has changed that object.
   */
  once<T>(question: string, ask: () => Promise<T>): Promise<T>;
  /** A shorthand for what operators' rules read most. */
  readonly compute: { flavor(id: string): Promise<ComputeFlavor> };
  /** Another region, or with `auth` (as in clouds.yaml) another cloud, which a service reaches only if its operator allows. */
  elsewhere(where: Elsewhere): Cloud;
}

/** The cloud answered, and said no. The status 404 is always the service's own word that something does not exist. */
export class CloudError extends Error {
  constructor(
    message: string,
    readonly status: number,
    /** The service's own name for the fault, such as `IpAddressAlreadyAllocated`. */
    readonly fault?: string,
    /** The reply, if it was JSON. */
    readonly document?: Document,
  ) {
    super(message);
  }
}

/**
 * The service has no such path, as when the cloud lacks an extension. On the wire that is a 404, but it says nothing of
 * whether an item exists, so here its status is 405.
 */
export class NoSuchRoute extends CloudError {
  constructor(message: string) {
    super(message, 405);
  }
}

/** The cloud did not answer, or refused the login. Nothing is wrong with the resource, so its work stays resumable. */
export class CloudUnavailable extends Error {
  constructor(
    message: string,
    /** Where a gateway or the service did answer, such as 503. */
    readonly status?: number,
    /** False where waiting cannot help, as with a dead credential or a missing endpoint. */
    readonly mayPass: boolean = status !== undefined && (status === 429 || status >= 500),
  ) {
    super(message);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is CloudError {
  return error instanceof CloudError && statuses.includes(error.status);
}

/** What a call gives, or `undefined` if its service says that its subject does not exist. A doubt is thrown. */
export async function unlessGone<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error instanceof NoSuchRoute ? new CloudUnavailable(error.message) : error;
  }
}

/** Text as one segment of a path. */
export function segment(text: string): string {
  // No escape keeps these from meaning another path.
  if (/^\.{0,2}$/.test(text)) throw new CloudError(`Nothing in a cloud can be called "${text}".`, 404);
  return encodeURIComponent(text);
}
