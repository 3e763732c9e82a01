import { PassThrough } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { startLiveProgress } from '../../src/cli/live-progress.js';
import { startSandbox } from '../../src/testing/index.js';
import { hot } from '../support/templates.js';

test('a terminal shows the counts, and what a running resource waits for', () => {
  const terminal = Object.assign(new PassThrough({ encoding: 'utf8' }), { columns: 120, rows: 40 });
  const written = [];
  const progress = startLiveProgress(terminal, (events) => written.push(...events.map(({ path }) => path)), {
    planned: ['net', 'server', 'disk', 'address'],
    waitsOf: () => new Map([['server', 'the server 42 to boot']]),
  });
  const event = (path, status) => ({ path, status, kind: 'routine', time: new Date().toISOString() });
  progress.show([
    event('', 'CREATE_IN_PROGRESS'),
    event('net', 'CREATE_IN_PROGRESS'),
    event('net', 'CREATE_COMPLETE'),
    event('disk', 'CREATE_FAILED'),
    event('server', 'CREATE_IN_PROGRESS'),
  ]);
  const screen = stripVTControlCharacters(terminal.read());
  progress.end();
  expect(screen).toContain('server  waits for the server 42 to boot\n1 done, 1 running, 1 waiting, 1 failed');
  expect(written).toEqual(['net', 'disk']);
});

test('a process says what each of its resources waits for', async () => {
  await using sandbox = await startSandbox({ delays: { volume: 1500 } });
  const made = sandbox.up('web', hot({ disk: { type: 'OS::Cinder::Volume', properties: { size: 1 } } }));
  const waits = async () => [...sandbox.runtime.waitsIn((await sandbox.stacks.list())[0]?.id)];
  await expect
    .poll(waits, { timeout: 60_000 })
    .toEqual([['disk', expect.stringMatching(/^the volume .* to be ready$/)]]);
  await made;
  expect(await waits()).toEqual([]);
});
