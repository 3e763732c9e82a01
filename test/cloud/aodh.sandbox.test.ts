// These alarms need Gnocchi, Prometheus or Ceilometer's old API.
import { expect, test } from 'vitest';
import { realCloud } from '../support/target.js';
import { inspector } from './services.js';
import { hot, newStack, os } from './support.js';

const byResource = [
  { metric: 'cpu', resource_id: 'id', resource_type: 'instance', aggregation_method: 'mean' },
  'gnocchi_resources_threshold',
];
const byMetrics = [
  { metrics: ['a', 'b'], aggregation_method: 'max', granularity: 300 },
  'gnocchi_aggregation_by_metrics_threshold',
];
const byQuery = [
  { metric: 'cpu', query: '{"=": {"a": 1}}', resource_type: 'instance', aggregation_method: 'mean' },
  'gnocchi_aggregation_by_resources_threshold',
];
const byMeter = [{ meter_name: 'cpu_util', statistic: 'max', period: 30 }, 'threshold'];

test.skipIf(realCloud).each([
  ['Aodh::GnocchiResourcesAlarm', ...byResource],
  ['Aodh::GnocchiAggregationByMetricsAlarm', ...byMetrics],
  ['Aodh::GnocchiAggregationByResourcesAlarm', ...byQuery],
  ['Aodh::Alarm', ...byMeter],
  ['Aodh::PrometheusAlarm', { query: 'up' }, 'prometheus'],
  ['Ceilometer::GnocchiResourcesAlarm', ...byResource],
  ['Ceilometer::GnocchiAggregationByMetricsAlarm', ...byMetrics],
  ['Ceilometer::GnocchiAggregationByResourcesAlarm', ...byQuery],
  ['Ceilometer::Alarm', ...byMeter],
  ['Metering::Alarm', ...byMeter],
])('OS::%s is made, changed in place and deleted', async (type, rule, kind) => {
  const stack = await newStack();
  const { shown, expectAllDeleted } = inspector(stack, 'alarm', { alarm: '/alarms' });
  await stack.up(hot({ alarm: os(type, { ...rule, threshold: 1 }) }));
  const changed = { ...rule, threshold: 2.5, comparison_operator: 'gt' };
  expect((await stack.up(hot({ alarm: os(type, { ...changed, alarm_queues: ['my queue'] }) }))).replaced).toEqual([]);
  expect(await shown('alarm')).toMatchObject({
    type: kind,
    [`${kind}_rule`]: changed,
    alarm_actions: ['trust+zaqar://?queue_name=my+queue'],
  });
  await expectAllDeleted();
});

test.skipIf(realCloud).each([
  ['cpu_util', 'metadata.user_metadata.stack'],
  ['volume.size', 'metadata.metering.stack'],
])('the metadata to match for %s becomes a test of %s', async (meter_name, field) => {
  const stack = await newStack();
  await stack.up(
    hot({
      alarm: os('Aodh::Alarm', { meter_name, threshold: 1, matching_metadata: { 'metadata.metering.stack': true } }),
    }),
  );
  expect(stack.target.cloud.list('alarms')[0].threshold_rule.query).toMatchObject([{ field, op: 'eq', value: 'True' }]);
});
