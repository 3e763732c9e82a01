// What /metrics gives. No label names a project or a stack, since anyone may read it.
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';

export class Metrics {
  readonly registry = new Registry();
  private readonly registers = [this.registry];

  readonly requests = new Histogram({
    name: 'convect_request_duration_seconds',
    help: 'The time to answer a request.',
    labelNames: ['method', 'route', 'status'],
    buckets: [0.005, 0.025, 0.1, 0.25, 1, 5, 30],
    registers: this.registers,
  });
  readonly operations = new Histogram({
    name: 'convect_operation_duration_seconds',
    help: 'The time from the request for an operation to its end.',
    labelNames: ['action', 'status'],
    buckets: [0.1, 1, 10, 60, 300, 1800, 3600],
    registers: this.registers,
  });
  readonly running = new Gauge({
    name: 'convect_operations_running',
    help: 'The stacks that this process is working on.',
    registers: this.registers,
  });
  readonly errors = new Counter({
    name: 'convect_background_errors_total',
    help: 'Failures of the service itself outside requests.',
    registers: this.registers,
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
  }
}
