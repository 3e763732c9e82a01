import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startSandbox, useCloud } from '../../src/testing/index.js';
import { attr, brief, group, hot, os, ref, thing } from '../support/templates.js';
import { application, changingCalls, driftOf, FILES, handoversOf, idsOf, inventory } from './support.js';

const options = { files: FILES, parameters: { password: 'sesame' } };
const nets = hot({ a: os('Neutron::Net'), b: os('Neutron::Net') });
const random = os('Heat::RandomString');

/** Abandons the stack, lets `edit` change its document, and adopts that. */
async function handOver(from, to, name, edit = (_document) => {}) {
  const document = JSON.parse((await handoversOf(from).abandon(name)).document);
  edit(document);
  const { notices } = await handoversOf(to).adopt(name, JSON.stringify(document));
  return { ...(await to.show(name)), notices };
}

test('a stack passes to other state unchanged, and then updates in place and deletes cleanly', async () => {
  await using sandbox = await startSandbox();
  await using other = await useCloud('sandbox', { env: sandbox.env });
  const empty = await inventory(sandbox);
  const made = await sandbox.up('app', application('app'), options);
  const calls = changingCalls(sandbox);

  const adopted = await handOver(sandbox, other, 'app');

  expect(calls).toEqual([]);
  expect(await sandbox.stacks.list()).toEqual([]);
  expect(adopted).toMatchObject({ id: made.id, status: 'ADOPT_COMPLETE', outputs: made.outputs, notices: [] });
  expect(idsOf(adopted)).toEqual(idsOf(made));
  expect(await other.changes('app', application('app'), { files: FILES })).toEqual([]);
  expect(await driftOf(other, 'app')).toEqual([]);

  const updated = await other.up('app', application('app', { count: 3, port: 80, subnet: 'spare' }), { files: FILES });
  expect(updated.status).toBe('UPDATE_COMPLETE');
  expect(idsOf(updated)).toMatchObject(idsOf(made));
  expect(await driftOf(other, 'app')).toEqual([]);
  expect((await other.down('app')).status).toBe('DELETE_COMPLETE');
  expect(await inventory(sandbox)).toEqual(empty);
});

test("the document has Heat's names for what is generated", async () => {
  await using sandbox = await startSandbox();
  const made = await sandbox.up('app', application('app'), options);
  const { environment, resources } = JSON.parse((await handoversOf(sandbox).prepareAbandon('app')).document);
  const port = (await sandbox.list('ports')).find(({ name }) => name === 'server-port-0');

  expect(environment.parameters).toEqual({ password: 'sesame' });
  expect(resources.key.resource_data).toEqual({ private_key: made.outputs.key });
  expect(JSON.parse(resources.server.resource_data.internal_ports)).toEqual([{ id: port.id }]);
  expect(resources.child.resources.word.resource_data).toEqual({ value: made.outputs.word });
  expect(resources.child.environment.parameters).toEqual({ name: 'app-inner' });
});

test('groups keep their members, their size and the names that are out of use', async () => {
  await using sandbox = await startSandbox();
  const template = (count, resource_list = []) =>
    hot({
      fixed: os('Heat::ResourceGroup', { count, resource_def: random, removal_policies: [{ resource_list }] }),
      elastic: os('Heat::AutoScalingGroup', { min_size: 1, max_size: 5, desired_capacity: 1, resource: random }),
      more: os('Heat::ScalingPolicy', {
        auto_scaling_group_id: ref('elastic'),
        adjustment_type: 'change_in_capacity',
        scaling_adjustment: 2,
      }),
    });
  const { id } = await sandbox.up('g', template(2, ['0']));
  await sandbox.up('g', template(2));
  await sandbox.stacks.signal('g', 'more');
  await sandbox.runtime.supervisor.released(id);
  const before = idsOf(await sandbox.show('g'));

  // Heat's documents lack the list of removed names.
  const adopted = await handOver(sandbox, sandbox, 'g', ({ resources }) => delete resources.fixed.resource_data);

  expect(idsOf(adopted)).toEqual(before);
  expect(brief(await sandbox.changes('g', template(3)))).toEqual(['create fixed/3', 'update fixed']);
  await sandbox.stacks.signal('g', 'more');
  await sandbox.runtime.supervisor.released(adopted.id);
  expect(Object.keys(idsOf(await sandbox.show('g'))).filter((path) => path.startsWith('elastic'))).toHaveLength(5);
});

test('deployments and wait conditions keep their results, and run nothing again', async () => {
  await using sandbox = await startSandbox();
  await using other = await useCloud('sandbox', { env: sandbox.env });
  const template = (input) =>
    hot(
      {
        server: os('Nova::Server', {
          image: 'cirros',
          flavor: 'm1.tiny',
          networks: [{ network: 'private' }],
          user_data_format: 'SOFTWARE_CONFIG',
          software_config_transport: 'POLL_TEMP_URL',
        }),
        config: os('Heat::SoftwareConfig', { config: 'true', inputs: [{ name: 'input' }] }),
        run: os('Heat::SoftwareDeployment', { server: ref('server'), config: ref('config'), input_values: { input } }),
        handle: os('Heat::WaitConditionHandle'),
        wait: os('Heat::WaitCondition', { handle: ref('handle'), timeout: 60 }),
        drop: os('Heat::SwiftSignalHandle'),
      },
      {
        code: attr('run', 'deploy_status_code'),
        data: attr('wait', 'data'),
        curl: attr('handle', 'curl_cli'),
        url: ref('drop'),
      },
    );
  const made = await sandbox.up('soft', template('a'));

  const adopted = await handOver(sandbox, other, 'soft');

  expect(adopted.outputs).toEqual(made.outputs);
  expect(adopted.notices).toEqual([expect.stringMatching(/^handle: .*earlier engine/)]);
  expect(await other.changes('soft', template('a'))).toEqual([]);
  expect(idsOf(await other.up('soft', template('b')))).toEqual(idsOf(made));
  expect((await other.down('soft')).status).toBe('DELETE_COMPLETE');
  expect(await sandbox.list('containers')).toEqual([]);
});

test("templates that Heat knows by their URLs plan no change against the user's files", async () => {
  await using sandbox = await startSandbox();
  const template = (type, size = 1) =>
    hot({
      one: { type },
      many: group(1, { type }),
      elastic: os('Heat::AutoScalingGroup', { min_size: size, max_size: 2, resource: { type } }),
    });
  const member = hot({ random });
  await sandbox.up('s', template('file:///home/ann/lib%2B/m.yaml'), {
    files: { 'file:///home/ann/lib%2B/m.yaml': member },
  });
  const adopted = await handOver(sandbox, sandbox, 's');
  const files = { 'lib+/m.yaml': member };

  expect(await sandbox.changes('s', template('lib+/m.yaml'), { files })).toEqual([]);
  expect(idsOf(await sandbox.up('s', template('lib+/m.yaml', 2), { files }))).toMatchObject(idsOf(adopted));
});

test('AWS types are adopted, though Heat has as one resource what is a template here', async () => {
  await using sandbox = await startSandbox();
  const empty = await inventory(sandbox);
  const aws = (type, properties = {}, more = {}) => ({ type: `AWS::${type}`, properties, ...more });
  const template = hot(
    {
      bucket: aws('S3::Bucket'),
      vpc: aws('EC2::VPC'),
      gateway: aws('EC2::InternetGateway'),
      out: aws('EC2::VPCGatewayAttachment', { VpcId: ref('vpc'), InternetGatewayId: ref('gateway') }),
      subnet: aws('EC2::Subnet', { VpcId: ref('vpc'), CidrBlock: '10.5.0.0/24' }),
      nic: aws('EC2::NetworkInterface', { SubnetId: ref('subnet') }),
      server: aws('EC2::Instance', { ImageId: 'cirros', InstanceType: 'm1.tiny', SubnetId: ref('subnet') }),
      ip: aws('EC2::EIP', { InstanceId: ref('server') }),
      inner: aws('CloudFormation::Stack', { TemplateURL: 'inner.yaml' }),
    },
    { bucket: ref('bucket'), vpc: ref('vpc'), ip: ref('ip') },
  );
  const files = { 'inner.yaml': hot({ random }) };
  const made = await sandbox.up('s', template, { files });

  const adopted = await handOver(sandbox, sandbox, 's', (document) => {
    document.files = {};
    for (const name of ['bucket', 'vpc', 'gateway'])
      document.resources[name] = { resource_id: document.resources[name].resource_id };
  });

  expect(adopted.outputs).toEqual(made.outputs);
  expect([await sandbox.changes('s', template, { files }), await driftOf(sandbox, 's')]).toEqual([[], []]);
  expect((await sandbox.down('s')).status).toBe('DELETE_COMPLETE');
  expect([await inventory(sandbox), await sandbox.list('containers')]).toEqual([empty, []]);
});

test('a server whose image has been replaced under its name is not rebuilt', async () => {
  await using sandbox = await startSandbox();
  const server = (image) =>
    hot({ server: os('Nova::Server', { image, flavor: 'm1.tiny', networks: [{ network: 'private' }] }) });
  await sandbox.up('s', server('cirros'));
  await handOver(sandbox, sandbox, 's', (document) => Object.assign(document, { template: server('withdrawn') }));
  expect(await driftOf(sandbox, 's')).toEqual([]);
});

test('a failed stack is adopted as far as it got, and an update finishes it', async () => {
  await using sandbox = await startSandbox();
  const template = (fail) =>
    hot({ a: os('Neutron::Net'), b: thing({ fail }, { depends_on: 'a' }), c: thing({}, { depends_on: 'b' }) });
  const made = await sandbox.up('s', template(true));
  expect((await handOver(sandbox, sandbox, 's')).notices).toHaveLength(2);
  const finished = await sandbox.up('s', template(false));
  expect([finished.status, idsOf(finished).a]).toEqual(['UPDATE_COMPLETE', idsOf(made).a]);
});

test('a failed adoption names the cause, and leaves no stack and no trace in the cloud', async () => {
  await using sandbox = await startSandbox();
  const handovers = handoversOf(sandbox);
  const { b } = idsOf(await sandbox.up('s', nets));
  const { document } = await handovers.prepareAbandon('s');
  const calls = changingCalls(sandbox);
  const edited = (edit) => {
    const copy = JSON.parse(document);
    edit(copy);
    return handovers.adopt('t', JSON.stringify(copy));
  };

  await expect(handovers.adopt('t', document)).rejects.toThrow(`${b} is already the resource "b" of the stack s`);
  await expect(handovers.adopt('s', document)).rejects.toThrow('already exists');
  await handovers.abandon('s');
  await expect(edited(({ resources }) => Object.assign(resources.a, { resource_id: 'gone' }))).rejects.toThrow(
    /"a" cannot be adopted: gone was not found/,
  );
  await expect(edited(({ resources }) => Object.assign(resources.a, { resource_id: b }))).rejects.toThrow(
    'already the resource a',
  );
  await expect(edited(({ resources }) => delete resources.b)).rejects.toThrow(/"b" cannot be adopted: .*no entry/);
  await expect(edited(({ resources }) => Object.assign(resources.a, { type: 'OS::Neutron::Port' }))).rejects.toThrow(
    'as OS::Neutron::Port',
  );
  await expect(edited(({ resources }) => Object.assign(resources, { a: [] }))).rejects.toThrow(
    '"resources.a" must be a map',
  );
  await expect(edited((all) => Object.assign(all, { project_id: 'theirs' }))).rejects.toThrow('project theirs');
  await expect(handovers.adopt('t', 'just words')).rejects.toThrow('must be a map');
  await expect(handovers.adopt('t', '{"template": ')).rejects.toThrow(/Invalid adopt data: line \d/);
  expect([await sandbox.stacks.list(), calls]).toEqual([[], []]);
});

test('a stack that is protected, or has changed since it was described, is not abandoned', async () => {
  await using sandbox = await startSandbox();
  const handovers = handoversOf(sandbox);
  await sandbox.up('s', nets);
  const { revision } = await handovers.prepareAbandon('s');
  await sandbox.up('s', hot({ ...nets.resources, c: random }));
  await expect(handovers.abandon('s', revision)).rejects.toThrow('changed meanwhile');
  await sandbox.stacks.protect('s', [], true);
  await expect(handovers.abandon('s')).rejects.toThrow('protected');
  await sandbox.stacks.protect('s', [], false);
});

test('the command saves the document before it forgets the stack', async () => {
  await using sandbox = await startSandbox();
  const made = await sandbox.up('s', nets);
  const refused = await sandbox.spawn('abandon', 's', '--yes', '--out', 'clouds.yaml').finished;
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('already exists')]);

  const { stdout } = await sandbox.spawn('abandon', 's', '--yes', '--json', '--out', 's.json').finished;
  const file = join(sandbox.runtime.folder, 's.json');
  expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777]).toEqual([stdout, 0o600]);

  const adopted = await sandbox.spawn('adopt', 't', 's.json', '--json').finished;
  expect(JSON.parse(adopted.stdout)).toMatchObject({ name: 't', status: 'ADOPT_COMPLETE' });
  expect(idsOf(await sandbox.show('t'))).toEqual(idsOf(made));
});
