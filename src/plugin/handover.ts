// How a resource passes between Convect and Heat, or from one Convect to another.
import { unescape as unescapeUrl } from 'node:querystring';
import type { Cloud } from '../openstack/cloud.js';
import type { Json } from '../template/values/value.js';
import type { ReadContext } from './context.js';
import type { Deployment } from './deployment.js';
import type { SoftwareConfig } from './software-config.js';

/** What the resource's last keeper knew of it, in Heat's terms. It is a user's input: trust none of it. */
export interface Inheritance {
  /** Heat's `resource_data`. It is empty for a stack that is read from a live Heat. */
  readonly data: Readonly<Record<string, string | undefined>>;
  readonly metadata: Readonly<Record<string, Json | undefined>>;
  /** Only for a stack that is read from a live Heat. */
  readonly attributes: Readonly<Record<string, Json | undefined>>;
  /** For a composite type: the names in its nested stack. */
  readonly members: readonly string[];
}

/** Nothing is stored unless the whole stack is adopted. */
export interface AdoptContext<P> extends ReadContext<P> {
  readonly inherited: Inheritance;
  /** Merges into the resource's `data`. */
  keep(data: Readonly<Record<string, Json | undefined>>): void;
  /** Says which id a name in a property stood for, where it may mean another thing today, or nothing. */
  pin(property: string, id: string): void;
  keepConfig(config: SoftwareConfig): void;
  keepDeployment(deployment: Deployment): void;
  keepMailbox(serverId: string, mailbox: Json): void;
  /** Tells the user of something that could not be carried over. */
  notice(text: string): void;
}

export interface Handover<P> {
  /** Rebuilds what `create` would have recorded. It only reads the cloud. Without this, `data` travels as it is. */
  adopt?(context: AdoptContext<P>): void | Promise<void>;
  /** The `resource_data` that Heat and `adopt` need. */
  abandon?(context: ReadContext<P>): Inheritance['data'] | Promise<Inheritance['data']>;
  /** If set, a live Heat is asked for the resource's metadata and for these attributes. */
  readonly asksHeat?: readonly string[];
  /** Several resources may have the same physical id, since it is that of something else. */
  readonly sharesId?: boolean;
}

/** A type that is a template here, and a single resource in Heat. */
export interface Counterpart {
  readonly type: string;
  /** The template's resource that has the id of Heat's. */
  readonly principal?: string;
  /** The ids of the template's other resources, and the name that its stack must have. It only reads. */
  rest?(cloud: Cloud, id: string): Promise<{ stackName?: string; ids: Readonly<Record<string, string>> }>;
}

/** Heat's clients send a local file under its absolute URL. Says whether a path, as a template writes it, fits one. */
export function isUrlOfFile(url: unknown, path: unknown): boolean {
  if (typeof url !== 'string' || typeof path !== 'string' || !url.startsWith('file://')) return false;
  const end = `/${path.replace(/^(\.{0,2}\/)+/, '')}`;
  return unescapeUrl(url).endsWith(end);
}
