import { expect, test } from 'vitest';
import { eventually } from '../api/support.js';
import { attr, heat, inputsFor, ref, send, server, startManual, withOutputs } from './support.js';

const password = heat('RandomString');
const quoting = {
  str_replace: { template: '#!/bin/sh -x\nlog-in WORD\n', params: { WORD: attr('password', 'value') } },
};

async function start(resources, waiting, outputs = {}) {
  const world = await startManual();
  const path = await world.demo.start(
    'web',
    withOutputs({ password, ...resources }, { password: attr('password', 'value'), ...outputs }),
  );
  await world.reaches(path, waiting);
  const output = async (key) => (await world.demo.call('GET', `${path}/outputs/${key}`)).json.output.output_value;
  const word = await output('password');
  expect(word).toHaveLength(32);
  async function reason() {
    const { stack_status_reason } = await world.demo.settle(path, 'CREATE_FAILED');
    expect((await world.demo.call('GET', `${path}/events`)).text).not.toContain(word);
    return stack_status_reason;
  }
  return { world, path, word, output, reason };
}

test("a deployment's failure shows the end of both streams, without a secret that its script holds", async () => {
  const { world, path, word, reason } = await start(
    {
      server: server({ user_data_format: 'SOFTWARE_CONFIG' }),
      config: heat('SoftwareConfig', { config: quoting }),
      deploy: heat('SoftwareDeployment', { server: ref('server'), config: ref('config') }),
    },
    'deploy',
  );
  const inputs = await inputsFor('CREATE', () => world.metadata(path, 'server'));
  await send(inputs.deploy_signal_verb, inputs.deploy_signal_id, {
    deploy_status_code: 2,
    deploy_stderr: `+ log-in ${word}\n`,
    deploy_stdout: `${word}\n${'.'.repeat(970)}\nrefused\n`,
  });
  expect(await reason()).toMatch(/Its stderr ends: \+ log-in \*+\. Its stdout ends: \.+\nrefused$/);
});

test("a wait condition's failure masks a secret from the user data of the server that signalled", async () => {
  const { word, output, reason } = await start(
    {
      handle: { type: 'AWS::CloudFormation::WaitConditionHandle' },
      server: server({ user_data: quoting }),
      wait: heat('WaitCondition', { handle: ref('handle'), timeout: 600 }, { depends_on: 'server' }),
    },
    'wait',
    { url: ref('handle') },
  );
  await eventually(() => output('url')).toMatch(/^http/);
  await send('PUT', await output('url'), { Status: 'FAILURE', Reason: `+ log-in ${word}`, UniqueId: 'a', Data: '' });
  expect(await reason()).toMatch(/signalled by a \(\+ log-in \*+\)/);
});
