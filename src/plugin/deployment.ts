import type { Json } from '../template/values/value.js';
import type { SoftwareConfig } from './software-config.js';

/** A software config, given to one server. */
export interface Deployment {
  readonly id: string;
  readonly serverId: string;
  readonly configId: string;
  readonly action: string;
  readonly status: string;
  readonly reason: string;
  readonly inputValues: Readonly<Record<string, Json>>;
  readonly outputValues: Readonly<Record<string, Json>> | null;
}

/** The project's deployments. Any stack or user may give a server one, so changes are committed at once. */
export interface Deployments {
  get(id: string): Promise<Deployment | undefined>;
  save(deployment: Deployment): Promise<void>;
  delete(id: string): Promise<void>;
  /** What a server has to apply, sorted by name. */
  configsOf(serverId: string): Promise<SoftwareConfig[]>;
  /** What a server that does not poll Convect has left for those who deploy to it, such as where to put a copy. */
  mailboxOf(serverId: string): Promise<Json | undefined>;
  setMailbox(serverId: string, mailbox: Json | undefined): Promise<void>;
}
