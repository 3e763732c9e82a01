// Wait conditions: each holds its dependants back until its handle has had enough signals.

import {
  type Attribute,
  awaitReports,
  type Cloud,
  type Context,
  defineResource,
  type Expectation,
  fromPlain,
  type GuestReport,
  type Handover,
  type Infer,
  isJsonMap,
  prop,
  pythonJson,
  successes,
  withReport,
} from '../../plugin/index.js';
import { SERVICE } from '../swift/api.js';
import { readEitherReport, reportsOf } from './handles.js';
import { jsonIn } from './handover.js';
import { hasVersions, signalsIn } from './temp-urls.js';

const MAX_COUNT = 10_000;

async function reportsInSwift(cloud: Cloud, container: string): Promise<GuestReport[]> {
  let reports: GuestReport[] = [];
  for (const payload of await signalsIn(cloud, container)) {
    try {
      reports = withReport(reports, readEitherReport(payload, reports.length + 1));
    } catch {
      // Swift has accepted a signal that Convect would have refused, so it counts for nothing.
    }
  }
  return reports;
}

async function wait(context: Context<unknown>, reference: string, expectation: Expectation): Promise<void> {
  const handle = context.sibling(reference);
  if (!handle?.data.isHandle) throw new Error('Its handle is not a wait condition handle of this stack.');
  if (expectation.count > MAX_COUNT) throw new Error(`A wait condition counts at most ${MAX_COUNT} signals.`);
  const { container } = handle.data;
  if (handle.properties.signal_transport === 'NO_SIGNAL' || (await context.standIn()))
    return context.record({ data: { reports: successes(expectation.count) } });
  const isInSwift = typeof container === 'string';
  if (isInSwift && expectation.count > 1 && !(await hasVersions(context.cloud, container)))
    throw new Error("This cloud's Swift keeps no old versions of objects, so a handle in it holds only one signal.");
  const reports = await awaitReports(context, expectation, context.startedAt, async () =>
    isInSwift ? reportsInSwift(context.cloud, container) : reportsOf(handle),
  );
  await context.record({ data: { reports: isInSwift ? [...reports] : undefined } });
}

function dataAttribute(handleProperty: string): Attribute<Record<string, unknown>> {
  return {
    kind: 'string',
    description: "JSON: from each signal's id to its data.",
    compute(state) {
      const handle = state.data.reports ? undefined : state.sibling(String(state.properties[handleProperty]));
      return pythonJson(new Map(reportsOf(handle ?? state).map(({ id, data }) => [id, fromPlain(data)])));
    },
  };
}

/** Signals in Swift, and those that the sandbox gave, are recorded with the condition and not with its handle. */
const handover: Handover<unknown> = {
  asksHeat: ['data'],
  adopt({ inherited: { data, attributes }, keep }) {
    const signals = jsonIn(data.signals ?? attributes.data);
    if (!isJsonMap(signals) || Object.keys(signals).length === 0) return;
    keep({ reports: Object.entries(signals).map(([id, data]) => ({ id, status: 'SUCCESS', reason: '', data })) });
  },
  abandon: (state) => ({
    signals: state.data.reports
      ? JSON.stringify(Object.fromEntries(reportsOf(state).map(({ id, data }) => [id, data])))
      : undefined,
  }),
};

const handle = prop.string('The handle that takes the signals.');
const timeout = prop.number('Seconds until the wait fails.').required().range({ min: 1, max: 43_200 });
const count = prop.integer('How many signals of success, with different ids, end the wait.').default(1);

const heatProperties = { handle: handle.required(), timeout, count: count.range({ min: 1 }).updatable() };

const heatWait = (context: Context<Infer<typeof heatProperties>>): Promise<void> =>
  wait(context, context.properties.handle, { count: context.properties.count, seconds: context.properties.timeout });

export const heatCondition = defineResource({
  type: 'OS::Heat::WaitCondition',
  description: 'Waits until guests have signalled its handle. One signal of failure fails it.',
  properties: heatProperties,
  attributes: { data: dataAttribute('handle') },
  handover,
  create: heatWait,
  update: heatWait,
});

export const swiftSignal = defineResource({
  type: 'OS::Heat::SwiftSignal',
  description: 'Waits until guests have signalled its handle in Swift. One signal of failure fails it.',
  service: SERVICE,
  properties: { ...heatProperties, count: count.range({ min: 1, max: 1000 }) },
  attributes: { data: dataAttribute('handle') },
  handover,
  create: heatWait,
});

const awsProperties = {
  Handle: handle,
  Timeout: prop.integer('Seconds until the wait fails.').range({ min: 1, max: 43_200 }),
  Count: heatProperties.count,
};

async function awsWait(context: Context<Infer<typeof awsProperties>>): Promise<void> {
  const { Handle, Timeout = 0, Count } = context.properties;
  if (Handle !== undefined) await wait(context, Handle, { count: Count, seconds: Timeout });
}

export const awsCondition = defineResource({
  type: 'AWS::CloudFormation::WaitCondition',
  description: 'Waits until guests have signalled its handle. With a CreationPolicy it needs no properties.',
  properties: awsProperties,
  attributes: { Data: dataAttribute('Handle') },
  check({ properties, hasCreationPolicy, report }) {
    if (hasCreationPolicy && properties.Handle === undefined) return;
    for (const name of ['Handle', 'Timeout'] as const)
      if (properties[name] === undefined) report.error([], `The property "${name}" is required.`);
  },
  handover,
  create: awsWait,
  update: awsWait,
});
