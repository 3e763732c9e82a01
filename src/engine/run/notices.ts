// What an owner tells the outside. A notice is written in the same transaction as what it tells of.

import { randomUUID } from 'node:crypto';
import type { Webhook } from '../../plugin/index.js';
import type { EventRow, Notice } from '../../store/index.js';
import type { EventSink, Json } from '../../template/index.js';

export function newNotice({ url, secret }: Webhook, members: Record<string, Json>, time: number): Notice {
  const id = randomUUID();
  return { id, url, secret, body: JSON.stringify({ id, timestamp: new Date(time).toISOString(), ...members }) };
}

/** In the form in which Heat gives events to its sinks. */
export function eventNotices(sinks: readonly EventSink[], event: EventRow, stackName: string): Notice[] {
  if (sinks.length === 0) return [];
  const payload = {
    version: '0.1',
    stack_id: event.stackId,
    resource_name: event.resourceName ?? stackName,
    resource_type: event.resourceType,
    physical_resource_id: event.physicalId,
    resource_action: event.action,
    resource_status: event.status,
    resource_status_reason: event.reason,
    resource_properties: JSON.parse(event.properties ?? '{}'),
  };
  return sinks
    .filter(({ type }) => type === 'webhook')
    .map((sink) => newNotice(sink, { type: 'os.heat.event', version: '0.1', payload }, event.time));
}
