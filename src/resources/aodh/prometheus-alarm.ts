import { prop } from '../../plugin/index.js';
import { alarmResource } from './alarm-resource.js';
import { comparison } from './rules.js';

export const prometheusAlarm = alarmResource({
  type: 'OS::Aodh::PrometheusAlarm',
  description: 'An alarm on the result of a Prometheus query.',
  kind: 'prometheus',
  properties: { ...comparison, query: prop.string('The query, in PromQL.').required().updatable() },
});
