// Notices: what a resource tells a system outside.
import type { Json } from '../template/values/value.js';

/** The custom constraint for a URL that notices go to. It holds the operator's allow-list. */
export const WEBHOOK_URL = 'convect.webhook';

export interface Webhook {
  readonly url: string;
  /** With it, each delivery is signed. */
  readonly secret?: string;
}

export interface Notices {
  /** Gives the notice's id. It is committed with the next `record`, and then delivered until it is taken. */
  send(webhook: Webhook, type: string, payload: Json): string;
  isWaiting(id: string): Promise<boolean>;
}
