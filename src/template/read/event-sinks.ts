import { type Place, within } from '../diagnostics/diagnostic.js';
import { errorAt, quote } from '../diagnostics/fault.js';
import { suggest } from '../diagnostics/suggest.js';
import { isMap, secret, type Value } from '../values/value.js';
import { Fields } from './fields.js';

export interface EventSink {
  /** The first hears of every event, and the second of each hook that a resource comes to. */
  readonly type: 'webhook' | 'hook-webhook';
  readonly url: string;
  readonly secret?: string;
  readonly place: Place;
}

const TYPES = ['webhook', 'hook-webhook'] as const;

export function readEventSink(top: Fields, value: Value, index: number): EventSink | undefined {
  const path = ['event_sinks', index];
  if (!isMap(value) || !value.has('type')) return top.error(path, 'An event sink must be a map with a "type"');
  const fields = new Fields(value, within(top.place, ...path), top.report);
  const written = fields.string('type') ?? '';
  const type = TYPES.find((each) => each === written);
  if (written === 'zaqar-queue') {
    const problem = errorAt(
      within(fields.place, 'type'),
      'Convect sends nothing to Zaqar',
      'Use a sink of the type webhook.',
    );
    return void top.report({ ...problem, severity: 'warning' });
  }
  if (!type) return fields.error(['type'], `Unknown type of event sink ${quote(written)}`, suggest(written, TYPES));
  fields.allow(['type', 'target', 'secret'], 'member of an event sink');
  const url = fields.require('target', 'A webhook') ? fields.string('target') : undefined;
  return url === undefined
    ? undefined
    : { type, url, secret: fields.string('secret'), place: within(fields.place, 'target') };
}

export const withSecretMarked = (sink: Value): Value =>
  isMap(sink) && sink.has('secret') ? new Map(sink).set('secret', secret(sink.get('secret') ?? null)) : sink;
