// What an owner tells the outside. A notice is written in the same transaction as what it tells of.
import { randomUUID } from 'node:crypto';
import type { Webhook } from '../plugin/index.js';
import type { EventRow, NoticeRow, Store } from '../store/index.js';
import type { EventSink, Json } from '../template/index.js';

/** What a row of the outbox holds, sealed. */
export interface Notice extends Webhook {
  readonly body: string;
}

export function noticeRow(
  store: Store,
  rootId: string,
  { url, secret }: Webhook,
  members: Record<string, Json>,
): NoticeRow {
  const [id, now] = [randomUUID(), Date.now()];
  const notice: Notice = {
    url,
    secret,
    body: JSON.stringify({ id, timestamp: new Date(now).toISOString(), ...members }),
  };
  const lane = store.cipher.derive(`lane ${rootId} ${url}`);
  return {
    id,
    rootId,
    lane,
    content: store.cipher.seal(JSON.stringify(notice)),
    attempts: 0,
    createdAt: now,
    dueAt: now,
  };
}

/** In the form in which Heat gives events to its sinks. */
export function eventNotices(
  store: Store,
  sinks: readonly EventSink[],
  event: EventRow,
  stackName: string,
): NoticeRow[] {
  const payload = {
    version: '0.1',
    stack_id: event.stackId,
    resource_name: event.resourceName ?? stackName,
    resource_type: event.resourceType ?? 'OS::Heat::Stack',
    physical_resource_id: event.resourceName === null ? event.stackId : event.physicalId,
    resource_action: event.action,
    resource_status: event.status,
    resource_status_reason: event.reason,
    resource_properties: JSON.parse(event.properties ?? '{}'),
  };
  return sinks
    .filter(({ type }) => type === 'webhook')
    .map((sink) => noticeRow(store, event.rootId, sink, { type: 'os.heat.event', version: '0.1', payload }));
}
