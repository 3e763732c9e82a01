// CloudFormation's CreationPolicy: a resource of any type is complete only once its guests have said so.

import {
  AWS_REPORT_MEMBERS,
  awaitReports,
  type Expectation,
  type GuestReport,
  type ResourceState,
  readReport,
  reportEvent,
  type SignalHandlers,
  withReport,
} from '../../plugin/index.js';
import type { Json } from '../../template/index.js';
import { isInterruption } from '../model/errors.js';
import type { Instance } from '../model/instance.js';
import type { Properties } from '../model/properties.js';
import type { HandlerContext } from '../run/handler-context.js';
import type { Catalog } from '../types/catalog.js';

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
  return instance.features.awaitsSignals ? policySignals : catalog.types.get(instance.resolvedType)?.handlers.signal;
}

/** Signals may come while the resource is still being made, so call this before its create begins. */
export function expectSignals(instance: Instance, policy: Expectation | undefined): void {
  instance.features.awaitsSignals = policy && true;
}

export async function meetCreationPolicy(
  context: HandlerContext,
  instance: Instance,
  policy: Expectation,
): Promise<void> {
  if (!(await context.standIn())) {
    if (!context.data.awaitedSince) await context.record({ data: { awaitedSince: context.clock.now() } });
    try {
      await awaitReports(context, policy, Number(context.data.awaitedSince), async () => reportsOf(context));
    } catch (error) {
      // A nested stack outlives a failure, and its next attempt gets the whole time and new answers.
      const creationSignals = reportsOf(context).filter(({ status }) => status === 'SUCCESS');
      if (!isInterruption(error)) await context.record({ data: { awaitedSince: undefined, creationSignals } });
      throw error;
    }
  }
  instance.features.awaitsSignals = undefined;
  await context.record({ data: { awaitedSince: undefined, creationSignals: undefined } });
}
