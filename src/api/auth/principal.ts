// Who is calling.

import type { IncomingHttpHeaders } from 'node:http';
import type { Access, Caller, Role, StackRef } from '../../app/index.js';
import { Fault } from '../fault.js';

/** In a URL, the project of whoever is calling. */
export const OWN_PROJECT = '-';

/** It lasts for one request. */
export interface Principal {
  readonly projectId: string;
  readonly role: Role;
  /** It administers its own project, whatever its role in the service. */
  readonly isProjectAdmin?: boolean;
  /** For the log. */
  readonly user?: string;
  /** It may log in to the cloud, so routes that only read the store do not ask for it. */
  caller(stack?: StackRef): Promise<Caller>;
  /** For the user of a state folder, who reaches the stacks of every project in it. */
  readonly access?: Access;
  /** The request has been carried out or refused. */
  release?(): void;
}

/** Throws a fault if the request is not let in. `project` is the one in the URL. */
export type Authenticator = (headers: IncomingHttpHeaders, project: string) => Promise<Principal>;

export const headerOf = (headers: IncomingHttpHeaders, name: string): string => String(headers[name] ?? '');

export const invalidToken = (): Fault =>
  new Fault(401, 'HTTPUnauthorized', 'The request needs a valid token in the header X-Auth-Token.');
