import { prop } from '../../plugin/index.js';
import { alarmResource } from './alarm-resource.js';
import { filters } from './rules.js';

export const eventAlarm = alarmResource({
  type: 'OS::Aodh::EventAlarm',
  description: "An alarm on the cloud's notifications.",
  kind: 'event',
  properties: {
    event_type: prop.string('The type of event. It may hold wildcards.').default('*').updatable(),
    query: filters,
  },
});
