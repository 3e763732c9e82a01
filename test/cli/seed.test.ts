import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { hot, os, ref } from '../support/templates.js';

const seed = {
  images: [{ name: 'ubuntu', min_disk: 5 }],
  flavors: [{ name: 'c4', vcpus: 4, ram: 8192, disk: 50 }],
  networks: [{ name: 'office', gateway: 'public', subnets: [{ cidr: '10.3.0.0/24' }] }],
  quotas: { compute: { cores: 6 } },
};

const server = os('Nova::Server', {
  image: 'ubuntu',
  flavor: 'c4',
  networks: [{ network: 'office', floating_ip: ref('ip') }],
});
const ip = os('Neutron::FloatingIP', { floating_network: 'public' });

/** Commands use the state folder's own sandbox. The one that the test serves stands for a real cloud. */
async function start() {
  const real = await startSandbox({ seed });
  const config = { clouds: { real: real.cloud.cloudConfig() } };
  writeFileSync(join(real.runtime.folder, 'clouds.yaml'), JSON.stringify(config));
  return real;
}

test.each([
  ['a file', ['seed.yaml']],
  ['a cloud', ['--from-cloud', 'real']],
])('the sandbox is seeded from %s, twice over', async (_from, source) => {
  await using real = await start();
  real.write('seed.yaml', seed);
  const first = await real.spawn('sandbox', 'seed', ...source, '--json').finished;
  expect(first).toMatchObject({ code: 0, stdout: expect.stringContaining('"images"') });
  expect(await real.spawn('sandbox', 'seed', ...source).finished).toMatchObject({ code: 0 });
  expect(real.cloud.calls.filter(({ method, path }) => method !== 'GET' && !path.endsWith('/tokens'))).toEqual([]);

  expect(await real.spawnUp('one', hot({ ip, server })).finished).toMatchObject({ code: 0 });
  const second = await real.spawnUp('two', hot({ ip, server })).finished;
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('quota for cores is 6') });
});

test('a wrong seed is refused, with the place of the mistake', async () => {
  await using real = await start();
  const file = real.write('seed.yaml', { flavors: [{ name: 'half' }] });
  expect(await real.spawn('sandbox', 'seed', file).finished).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('flavors[0]'),
  });
  expect(await real.spawn('sandbox', 'seed').finished).toMatchObject({ code: 2 });
});
