import type { Plugin } from '../../plugin/index.js';
import { oldName } from '../shared/old-name.js';
import { compositeAlarm } from './composite-alarm.js';
import { eventAlarm } from './event-alarm.js';
import { gnocchiByMetricsAlarm, gnocchiByResourcesAlarm, gnocchiResourcesAlarm } from './gnocchi-alarms.js';
import { memberHealthAlarm } from './member-health-alarm.js';
import { prometheusAlarm } from './prometheus-alarm.js';
import { thresholdAlarm } from './threshold-alarm.js';

const onceInCeilometer = [thresholdAlarm, gnocchiResourcesAlarm, gnocchiByMetricsAlarm, gnocchiByResourcesAlarm];

export const aodh: Plugin = {
  types: [
    eventAlarm,
    compositeAlarm,
    memberHealthAlarm,
    prometheusAlarm,
    ...onceInCeilometer,
    ...onceInCeilometer.map((alarm) => oldName(alarm.type.replace('Aodh', 'Ceilometer'), alarm)),
    oldName('OS::Metering::Alarm', thresholdAlarm),
  ],
};
