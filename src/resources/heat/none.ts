import { defineResource } from '../../plugin/index.js';

export const none = defineResource({
  type: 'OS::Heat::None',
  description:
    'Does nothing. It takes any property and every attribute is null, so a mapping to it switches a type off.',
  local: true,
  open: true,
  properties: {},
  handover: { abandon: () => ({ is_placeholder: 'True' }) },
  create: ({ record, marker }) => record({ physicalId: marker }),
});
