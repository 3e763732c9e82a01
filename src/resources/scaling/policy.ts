// Scaling policies: a signal to one adjusts its group.
import {
  type Attribute,
  defineResource,
  type Handlers,
  type Infer,
  isUnknown,
  type Json,
  prop,
} from '../../plugin/index.js';
import type { Adjustment } from './capacity.js';

/** Aodh says `current` or `state`; Alertmanager says `status`; Nagios-like senders say `state`. */
const STATE_MEMBERS = ['current', 'state', 'status'];
const CALM = /^(ok|resolved|insufficient[ _]data|recovery|up|unknown)$/i;

export function scalesOnSignal<P>(
  adjustmentOf: (properties: P) => Adjustment & { group: string },
): Pick<Handlers<P>, 'signal' | 'handover'> & { local: true } {
  return {
    local: true,
    handover: { adopt: ({ notice }) => notice('its URLs are new. "drift --fix" gives them to the stack\'s alarms.') },
    signal: {
      whenIdle: true,
      receive({ properties, tell }, payload) {
        const members = typeof payload === 'object' && payload !== null ? (payload as Record<string, Json>) : {};
        const state = STATE_MEMBERS.map((name) => members[name]).find((value) => typeof value === 'string');
        if (state && CALM.test(state)) return `The alarm is "${state}", so nothing changes.`;
        const { group, ...adjustment } = adjustmentOf(properties);
        return tell(group, adjustment);
      },
    },
  };
}

export const alarmUrl: Attribute<unknown> = {
  kind: 'string',
  description: 'A POST to this scales the group. It needs no token, so keep it secret.',
  secret: true,
  compute: ({ guest }) => guest.signedUrl('signal'),
};

const KINDS = { change_in_capacity: 'change', exact_capacity: 'exact', percent_change_in_capacity: 'percent' } as const;

const properties = {
  auto_scaling_group_id: prop.string('The group to adjust.').required(),
  adjustment_type: prop
    .string('What scaling_adjustment means.')
    .required()
    .oneOf(...Object.keys(KINDS))
    .updatable(),
  scaling_adjustment: prop.number('By how many members or per cent, or to how many.').required().updatable(),
  cooldown: prop.number('Seconds after an adjustment in which signals do nothing.').updatable(),
  min_adjustment_step: prop.integer('The least change that a percentage makes.').range({ min: 0 }).updatable(),
};

export const scalingPolicy = defineResource({
  type: 'OS::Heat::ScalingPolicy',
  description: 'Adjusts a scaling group when it gets a signal, unless the signal says that an alarm has ended.',
  properties,
  attributes: {
    alarm_url: alarmUrl,
    signal_url: {
      kind: 'string',
      description: 'A POST to this with a token scales the group.',
      compute: ({ guest }) => guest.signalUrl,
    },
  },
  check({ properties: { adjustment_type: type, min_adjustment_step: step }, report }) {
    if (step !== undefined && !isUnknown(type) && type !== 'percent_change_in_capacity') {
      report.error('min_adjustment_step', 'This goes only with the adjustment_type percent_change_in_capacity.');
    }
  },
  ...scalesOnSignal<Infer<typeof properties>>((given) => ({
    group: given.auto_scaling_group_id,
    kind: KINDS[given.adjustment_type as keyof typeof KINDS],
    amount: given.scaling_adjustment,
    minStep: given.min_adjustment_step,
    cooldown: given.cooldown,
  })),
});
