import { type Document, fromPlain, prop, pythonText } from '../../plugin/index.js';
import { alarmResource } from './alarm-resource.js';
import { comparison, evaluationPeriods, filters } from './rules.js';

/** The meters of servers, whose metadata Ceilometer keeps under another prefix. */
const SERVER_METER =
  /^(instance|memory(\.(usage|resident))?|cpu(_util)?|vcpus|disk\.(root|ephemeral)\.size|(disk(\.device)?\.(read|write)\.(requests|bytes)|network\.(incoming|outgoing)\.(bytes|packets))(\.rate)?)$/;

function metadataTests(meter: string, metadata: Document): Document[] {
  const prefix = SERVER_METER.test(meter) ? 'user_metadata' : 'metering';
  return Object.entries(metadata).map(([key, value]) => ({
    field: `metadata.${prefix}.${key.replace(/^(metadata\.)?((metering|user_metadata)\.)?/, '')}`,
    op: 'eq',
    value: pythonText(fromPlain(value)),
  }));
}

export const thresholdAlarm = alarmResource({
  type: 'OS::Aodh::Alarm',
  description: "An alarm on a statistic of one of Ceilometer's meters.",
  deprecated: 'Aodh has dropped these alarms. Use OS::Aodh::GnocchiAggregationByResourcesAlarm.',
  kind: 'threshold',
  properties: {
    ...comparison,
    evaluation_periods: evaluationPeriods,
    meter_name: prop.string('The meter.').required(),
    period: prop.integer('The length of a period, in seconds.').updatable(),
    statistic: prop
      .string("What to take of a period's samples.")
      .oneOf('count', 'avg', 'sum', 'min', 'max')
      .updatable(),
    matching_metadata: prop.map('Metadata that the measured resources must have.').default({}).updatable(),
    query: filters,
  },
  rule: ({ comparison_operator, threshold, evaluation_periods, meter_name, period, statistic, ...given }) => ({
    comparison_operator,
    threshold,
    evaluation_periods,
    meter_name,
    period,
    statistic,
    query: [...(given.query ?? []), ...metadataTests(meter_name, given.matching_metadata)],
  }),
  // Aodh adds tests of its own to the query.
  drift: ({ query: _query, ...found }) => found,
});
