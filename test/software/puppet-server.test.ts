import { readFileSync } from 'node:fs';
import yaml from 'js-yaml';
import { expect, test } from 'vitest';
import { startWorld } from '../api/support.js';
import { ref, server, withOutputs } from './support.js';

test.each([[{ puppet: { autosign: ['*.example.com'] } }], [undefined]])(
  'the Puppet server stands for a server, and hands its guest the metadata %j',
  async (metadata) => {
    const world = await startWorld();
    const demo = await world.as('demo');
    const path = await demo.create('web', withOutputs({ puppet: server({}, { metadata }) }, { id: ref('puppet') }), {
      files: { 'puppet.yaml': readFileSync(new URL('../../templates/puppet-server.yaml', import.meta.url), 'utf8') },
      environment: { resource_registry: { 'OS::Nova::Server': 'puppet.yaml' } },
    });
    expect((await demo.call('GET', `${path}/outputs/id`)).json.output.output_value).toBe(
      world.cloud.list('servers')[0].id,
    );
    const [{ id }] = (await demo.call('GET', '/software_configs')).json.software_configs;
    const { write_files } = yaml.load((await demo.call('GET', `/software_configs/${id}`)).json.software_config.config);
    expect(JSON.parse(write_files[0].content)).toEqual({ puppet: {}, ...metadata });
  },
);
