import { defineResource, type Infer, isUnknown, prop, secret } from '../../plugin/index.js';
import { alarmUrl, scalesOnSignal } from './policy.js';

const KINDS = { ChangeInCapacity: 'change', ExactCapacity: 'exact', PercentChangeInCapacity: 'percent' } as const;

const properties = {
  AutoScalingGroupName: prop.string('A reference to the group to adjust.').required(),
  AdjustmentType: prop
    .string('What ScalingAdjustment means.')
    .required()
    .oneOf(...Object.keys(KINDS))
    .updatable(),
  ScalingAdjustment: prop.integer('By how many members or per cent, or to how many.').required().updatable(),
  Cooldown: prop.integer('Seconds after an adjustment in which signals do nothing.').updatable(),
  MinAdjustmentStep: prop.integer('The least change that a percentage makes.').range({ min: 0 }).updatable(),
};

export const awsScalingPolicy = defineResource({
  type: 'AWS::AutoScaling::ScalingPolicy',
  description: 'Adjusts a scaling group when it gets a signal. Ref gives its AlarmUrl.',
  properties,
  attributes: { AlarmUrl: alarmUrl },
  referenceId: ({ guest }) => secret(guest.signedUrl('signal')),
  check({ properties: { AdjustmentType: type, MinAdjustmentStep: step }, report }) {
    if (step !== undefined && !isUnknown(type) && type !== 'PercentChangeInCapacity')
      report.error('MinAdjustmentStep', 'This goes only with the AdjustmentType PercentChangeInCapacity.');
  },
  ...scalesOnSignal<Infer<typeof properties>>((given) => ({
    group: given.AutoScalingGroupName,
    kind: KINDS[given.AdjustmentType as keyof typeof KINDS],
    amount: given.ScalingAdjustment,
    minStep: given.MinAdjustmentStep,
    cooldown: given.Cooldown,
  })),
});
