// The trace of a run: a span for each resource while it is in progress, within that of the resource that holds it.
import type { Instance } from '../model/instance.js';
import { pathOf } from '../model/instance.js';
import type { Span } from '../model/tracing.js';

export class ResourceSpans {
  private readonly open = new Map<Instance, Span>();

  constructor(private readonly ofRun: Span) {}

  of(instance: Instance): Span | undefined {
    return this.open.get(instance);
  }

  /** Call it whenever the instance's status has changed. */
  follow(instance: Instance): void {
    const { action, status, reason, type, stack } = instance;
    this.open.get(instance)?.end(status === 'FAILED' ? reason : undefined);
    this.open.delete(instance);
    if (status !== 'IN_PROGRESS') return;
    const parent = (stack.parentResource && this.open.get(stack.parentResource)) ?? this.ofRun;
    const about = { 'convect.resource.path': pathOf(instance).join('/'), 'convect.resource.type': type };
    this.open.set(instance, parent.child(`${type} ${action}`, about));
  }

  close(): void {
    for (const span of this.open.values()) span.end('Interrupted.');
  }
}
