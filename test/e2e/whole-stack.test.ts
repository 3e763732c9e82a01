// Guests with the real cloud-init boot from the user data that Convect made, and report back to it.
import { createHash } from 'node:crypto';
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { eventually, folderWith, hot, spawnService } from '../api/support.js';
import { freePort } from './programs.js';
import { cfnResources, deployments, expectConfigured, server, startAgent, waitOutput } from './stacks.js';
import { BUILT, builtFile, guestWithTools, stockGuest } from './support.js';

const SHIPPED_CONFIG = join(import.meta.dirname, '../../templates/guest-tools.yaml');
const TRANSPORTS = ['CFN_SIGNAL', 'HEAT_SIGNAL', 'TEMP_URL_SIGNAL'];

async function newSandbox() {
  const sandbox = await startSandbox();
  onTestFinished(() => sandbox.close());
  return sandbox;
}

async function boot(sandbox, guest, name) {
  const userData = () => sandbox.cloud.list('servers').find((each) => each.name === name)?.user_data;
  await eventually(userData).toBeDefined();
  await guest.boot(Buffer.from(userData(), 'base64'));
}

/** The update lasts until cfn-hup has run its hook, which signals a second wait condition. */
function withWaitForHook(resources) {
  const { handle, wait, web } = resources;
  const signal = { command: ['cfn-signal', { get_resource: 'second_handle' }] };
  web.metadata['AWS::CloudFormation::Init'].config.commands.signal = signal;
  const properties = { ...wait.properties, Handle: { get_resource: 'second_handle' } };
  return { ...resources, second_handle: handle, second_wait: { ...wait, properties } };
}

async function createAndUpdate({ sandbox, flags, port, worker, workerProperties, more = {} }) {
  const web = await guestWithTools();
  const cloudPort = Number(new URL(sandbox.cloud.cloudConfig().auth.auth_url).port);
  await Promise.all([web.reach(port), worker.reach(port).then(() => worker.reach(cloudPort))]);

  async function up(resources, word) {
    const work = deployments(word, TRANSPORTS);
    const machine = server({ name: 'guest-worker', user_data_format: 'SOFTWARE_CONFIG', ...workerProperties });
    const template = hot(
      { ...resources, ...work.resources, ...more, worker: machine },
      { outputs: { ...waitOutput, ...work.outputs } },
    );
    const command = sandbox.spawnUp('app', template, '--json', ...flags);
    onTestFinished(() => command.kill('SIGKILL'));
    const { code, stdout, stderr } = await command.finished;
    expect(code, stdout + stderr).toBe(0);
    // Only this command shows the deployments' outputs, which are secret.
    const service = flags[0] === '--server' ? flags : [];
    const outputs = JSON.parse((await sandbox.spawn('outputs', 'app', '--json', ...service).finished).stdout);
    expect(outputs).toMatchObject(work.expected);
    return { ...JSON.parse(stdout), outputs };
  }

  const [created] = await Promise.all([
    up(cfnResources('hello\n'), 'first'),
    boot(sandbox, web, 'guest-web'),
    boot(sandbox, worker, 'guest-worker').then(() => startAgent(worker)),
  ]);
  expect(created.status).toBe('CREATE_COMPLETE');
  expectConfigured(web, created.outputs.signals);

  await worker.reboot();
  await startAgent(worker);
  const updated = await up(withWaitForHook(cfnResources('again\n')), 'second');
  expect(updated.status).toBe('UPDATE_COMPLETE');
  expect(web.read('/record')).toBe('app\nhello\napp\nagain\n');
}

test('through a service, which also hands the tools to a stock image', async () => {
  const [sandbox, worker, port, gz] = await Promise.all([newSandbox(), stockGuest(), freePort(), builtFile('.gz')]);
  const folder = folderWith({ 'convect.yaml': { guest_tools_dir: BUILT } });
  const settings = [
    '--config',
    join(folder, 'convect.yaml'),
    '--state',
    folder,
    '--auth',
    'none',
    '--guests',
    'manual',
  ];
  const { url } = await spawnService(
    ['--listen', '127.0.0.1:0', '--cfn-listen', `127.0.0.1:${port}`, ...settings],
    sandbox.env,
  );
  copyFileSync(SHIPPED_CONFIG, join(sandbox.runtime.folder, 'guest-tools.yaml'));
  const sha256 = createHash('sha256').update(readFileSync(gz)).digest('hex');
  await createAndUpdate({
    sandbox,
    flags: ['--server', url],
    port,
    worker,
    workerProperties: { user_data: { get_resource: 'tools' } },
    more: { tools: { type: 'guest-tools.yaml', properties: { url: `http://127.0.0.1:${port}/guest-tools`, sha256 } } },
  });
});

test('through up --listen alone', async () => {
  const [sandbox, worker, port] = await Promise.all([newSandbox(), guestWithTools(), freePort()]);
  const flags = ['--listen', `127.0.0.1:${port}`, '--guests', 'manual'];
  await createAndUpdate({
    sandbox,
    flags,
    port,
    worker,
    workerProperties: { software_config_transport: 'POLL_SERVER_HEAT' },
  });
});

test("Amazon's way: no keys in the template, and cfn-signal meets a CreationPolicy", async () => {
  const [sandbox, guest, port] = await Promise.all([newSandbox(), guestWithTools(), freePort()]);
  await guest.reach(port);
  const target = '--stack ${AWS::StackName} --resource Web --region ${AWS::Region}';
  const script = `#!/bin/sh\n/opt/aws/bin/cfn-init -v ${target}\n/opt/aws/bin/cfn-signal -e $? ${target}\n`;
  const Web = {
    Type: 'OS::Nova::Server',
    CreationPolicy: { ResourceSignal: { Timeout: 'PT8M' } },
    Metadata: { 'AWS::CloudFormation::Init': { config: { files: { '/made': { content: 'here' } } } } },
    Properties: server({ name: 'guest-web', user_data: { 'Fn::Sub': script } }).properties,
  };
  const template = { AWSTemplateFormatVersion: '2010-09-09', Resources: { Web } };
  const command = sandbox.spawnUp('app', template, '--listen', `127.0.0.1:${port}`, '--guests', 'manual');
  onTestFinished(() => command.kill('SIGKILL'));
  const [{ code, stderr }] = await Promise.all([command.finished, boot(sandbox, guest, 'guest-web')]);
  expect(code, stderr).toBe(0);
  expect(guest.read('/made')).toBe('here');
});
