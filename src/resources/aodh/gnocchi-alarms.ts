import { prop } from '../../plugin/index.js';
import { alarmResource } from './alarm-resource.js';
import { comparison, evaluationPeriods } from './rules.js';

const measure = {
  ...comparison,
  evaluation_periods: evaluationPeriods,
  aggregation_method: prop.string("What to take of a period's measures, such as mean.").updatable(),
  granularity: prop.integer('The length of a period, in seconds.').updatable(),
};
const metric = prop.string("The metric's name.").required().updatable();
const resourceType = prop.string("Gnocchi's type of resource, such as instance.").required().updatable();

export const gnocchiResourcesAlarm = alarmResource({
  type: 'OS::Aodh::GnocchiResourcesAlarm',
  description: 'An alarm on a metric of one resource.',
  kind: 'gnocchi_resources_threshold',
  properties: {
    metric,
    resource_id: prop.string('The resource.').required().updatable(),
    resource_type: resourceType,
    ...measure,
  },
});

export const gnocchiByMetricsAlarm = alarmResource({
  type: 'OS::Aodh::GnocchiAggregationByMetricsAlarm',
  description: 'An alarm on several metrics taken together.',
  kind: 'gnocchi_aggregation_by_metrics_threshold',
  properties: { metrics: prop.list("The metrics' ids.").required().updatable(), ...measure },
});

export const gnocchiByResourcesAlarm = alarmResource({
  type: 'OS::Aodh::GnocchiAggregationByResourcesAlarm',
  description: 'An alarm on a metric of all the resources that a query finds.',
  kind: 'gnocchi_aggregation_by_resources_threshold',
  properties: {
    metric,
    query: prop.string('A Gnocchi search, as JSON.').required().updatable(),
    resource_type: resourceType,
    ...measure,
  },
  // Aodh wraps a user's query in one that keeps it to their project.
  drift: ({ query: _query, ...found }) => found,
});
