// What resource types see of a cloud.

/** A JSON document of the cloud. Callers say which members they rely on. */
export type Document = Record<string, unknown>;

export interface RequestOptions {
  readonly query?: Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;
  readonly headers?: Readonly<Record<string, string>>;
}

/** One service of the catalog. Paths are relative to its versioned root: `/networks`, `/servers/ID`. */
export interface Service {
  get<T = Document>(path: string, options?: RequestOptions): Promise<T>;
  post<T = Document>(path: string, body?: unknown, options?: RequestOptions): Promise<T>;
  put<T = Document>(path: string, body?: unknown, options?: RequestOptions): Promise<T>;
  patch<T = Document>(path: string, body?: unknown, options?: RequestOptions): Promise<T>;
  delete(path: string, options?: RequestOptions): Promise<void>;
  /** Every item of the list named `key`, from all pages. */
  list<T = Document>(path: string, key: string, options?: RequestOptions): Promise<T[]>;
}

export interface Identity {
  readonly authUrl: string;
  readonly projectId: string;
  readonly userId: string;
  readonly userName: string;
  readonly roles: readonly string[];
  readonly region?: string;
}

export interface Cloud {
  /** For messages: its name in clouds.yaml, or its address. */
  readonly name: string;
  /** Logs in, if that has not happened yet. */
  identity(): Promise<Identity>;
  hasService(type: string): Promise<boolean>;
  /** A service by its official type, such as `compute`, `network`, `image` or `block-storage`. */
  service(type: string): Service;
}

/** The cloud answered, and said no. */
export class CloudError extends Error {
  constructor(
    message: string,
    readonly status: number,
    /** The service's own name for the fault, such as `IpAddressAlreadyAllocated`. */
    readonly fault?: string,
  ) {
    super(message);
  }
}

/** The cloud did not answer, or refused the login. Nothing is wrong with the resource, so its work stays resumable. */
export class CloudUnavailable extends Error {}
