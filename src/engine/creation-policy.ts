// CloudFormation's CreationPolicy: a resource of any type is complete only once its guests have said so.
import {
  AWS_REPORT_MEMBERS,
  awaitReports,
  type Expectation,
  type GuestReport,
  prop,
  type ResourceState,
  readReport,
  reportEvent,
  type SignalHandlers,
  withReport,
} from '../plugin/index.js';
import {
  conformProperties,
  type Json,
  type Place,
  type Report,
  schemasOf,
  toPlain,
  type Value,
} from '../template/index.js';
import type { Catalog } from './catalog.js';
import type { HandlerContext } from './handler-context.js';
import type { Instance } from './instance.js';
import type { Properties } from './resource-state.js';
import { isInterruption } from './step.js';

const DURATION = 'PT(?:(\\d+)H)?(?:(\\d+)M)?(?:(\\d+)S)?';
const MAX_SECONDS = 43_200;

const SCHEMAS = schemasOf({
  ResourceSignal: prop
    .object('The signals to wait for.', {
      Count: prop.integer('How many.').default(1).range({ min: 0 }),
      Timeout: prop.string('How long, such as PT15M.').default('PT5M').pattern(DURATION),
    })
    .default({}),
  AutoScalingCreationPolicy: prop
    .object('For a group.', {
      MinSuccessfulInstancesPercent: prop
        .integer('The share that must succeed.')
        .default(100)
        .range({ min: 0, max: 100 }),
    })
    .default({}),
});

interface Written {
  readonly ResourceSignal?: { readonly Count?: unknown; readonly Timeout?: unknown };
  readonly AutoScalingCreationPolicy?: { readonly MinSuccessfulInstancesPercent?: unknown };
}

/** What is not known yet, in a plan, counts as its default. */
export function readCreationPolicy(value: Value, place: Place, report: Report): Expectation {
  const written = toPlain(conformProperties(SCHEMAS, value, { place, report }).values) as Written;
  const { Count, Timeout } = written.ResourceSignal ?? {};
  const percent = written.AutoScalingCreationPolicy?.MinSuccessfulInstancesPercent;
  const parts = typeof Timeout === 'string' ? new RegExp(`^${DURATION}$`).exec(Timeout)?.slice(1) : undefined;
  const seconds = parts?.reduce((sum, part) => sum * 60 + Number(part ?? 0), 0) ?? 300;
  if (seconds < 1 || seconds > MAX_SECONDS)
    report({ severity: 'error', ...place, message: 'The Timeout must be from one second to 12 hours.' });
  const count = typeof Count === 'number' ? Count : 1;
  return {
    count,
    seconds,
    tolerated: count - Math.round((count * (typeof percent === 'number' ? percent : 100)) / 100),
  };
}

const reportsOf = ({ data }: ResourceState<Properties>): GuestReport[] =>
  (data.creationSignals as GuestReport[] | undefined) ?? [];

function taken(state: ResourceState<Properties>, payload: Json): GuestReport[] {
  const earlier = reportsOf(state);
  return withReport(earlier, readReport(payload, earlier.length + 1, AWS_REPORT_MEMBERS));
}

const policySignals: SignalHandlers<Properties> = {
  check: (state, payload) => void taken(state, payload),
  receive(context, payload) {
    const creationSignals = taken(context, payload);
    context.set({ creationSignals });
    return reportEvent(creationSignals.at(-1) as GuestReport);
  },
};

export function signalHandlersOf(catalog: Catalog, instance: Instance): SignalHandlers<Properties> | undefined {
  return instance.progress.awaitsSignals ? policySignals : catalog.types.get(instance.resolvedType)?.handlers.signal;
}

/** Signals may come while the resource is still being made, so `awaitsSignals` is set before that begins. */
export async function meetCreationPolicy(
  context: HandlerContext,
  instance: Instance,
  policy: Expectation,
): Promise<void> {
  if (!(await context.standIn())) {
    if (!context.data.awaitedSince) await context.record({ data: { awaitedSince: Date.now() } });
    try {
      await awaitReports(context, policy, Number(context.data.awaitedSince), async () => reportsOf(context));
    } catch (error) {
      // A nested stack outlives a failure, and its next attempt gets the whole time and new answers.
      const creationSignals = reportsOf(context).filter(({ status }) => status === 'SUCCESS');
      if (!isInterruption(error)) await context.record({ data: { awaitedSince: undefined, creationSignals } });
      throw error;
    }
  }
  instance.progress.awaitsSignals = undefined;
  await context.record({ data: { awaitedSince: undefined, creationSignals: undefined } });
}
