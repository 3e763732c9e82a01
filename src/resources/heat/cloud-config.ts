import { defineResource, dumpYaml, prop } from '../../plugin/index.js';
import { storedConfig } from './software-config.js';

export const cloudConfig = defineResource({
  type: 'OS::Heat::CloudConfig',
  description:
    "Settings for cloud-init, stored as a software config that a server's user_data or a MultipartMime can refer to.",
  properties: { cloud_config: prop.map('The settings. They are written as YAML after the line "#cloud-config".') },
  ...storedConfig<unknown>(({ values }) => ({
    config: `#cloud-config\n${dumpYaml(values.get('cloud_config') ?? new Map())}`,
  })),
});
