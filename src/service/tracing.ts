// Sends the engine's spans to an OpenTelemetry collector.
import { type Context, ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import type { Span, Tracer } from '../engine/index.js';

/** A large stack ends thousands of spans in a second. Past this, they are dropped. */
const WAITING_SPANS = 50_000;

export interface Tracing {
  readonly tracer: Tracer;
  /** Sends what is left. */
  close(): Promise<void>;
}

/** `url` is where the collector takes OTLP over HTTP, with its path. */
export function startTracing(url: string): Tracing {
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ 'service.name': 'convect' }).merge(
      detectResources({ detectors: [envDetector] }),
    ),
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ url }), { maxQueueSize: WAITING_SPANS })],
  });
  const spans = provider.getTracer('convect');

  function start(parent: Context, ...[name, attributes, kind]: Parameters<Span['child']>): Span {
    const span = spans.startSpan(name, { attributes, kind: kind ? SpanKind.CLIENT : SpanKind.INTERNAL }, parent);
    return {
      child: (...child) => start(trace.setSpan(parent, span), ...child),
      end(failure, more = {}) {
        if (failure !== undefined) span.setStatus({ code: SpanStatusCode.ERROR, message: failure });
        span.setAttributes(more).end();
      },
    };
  }
  return { tracer: (...root) => start(ROOT_CONTEXT, ...root), close: () => provider.shutdown() };
}
