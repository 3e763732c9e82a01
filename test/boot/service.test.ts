// The service as docs/operating.md installs it, from the single executable, with a worker beside it on PostgreSQL.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { client, hot, logIn, network } from '../api/support.js';
import { server } from '../e2e/stacks.js';
import { imageWith, OUTPUT, run } from './image.js';
import { inTime, reboot, shipped, startCloud } from './support.js';

const UNITS = 'convect convect-worker@1';
const SETTINGS = {
  listen: '0.0.0.0:8004',
  auth: 'keystone',
  cloud: 'convect',
  db: 'postgres://convect:password@127.0.0.1/convect',
  // So that nothing completes unless the other unit works.
  worker: false,
};

async function serviceImage() {
  const executable = join(OUTPUT, 'convect');
  if (!existsSync(shipped('dist/types'))) await run('npm', 'run', 'prepare');
  await run(process.execPath, shipped('scripts/executable.js'), '--out', executable);
  const units = ['convect.service', 'convect-worker@.service'].map((name) => [
    `/etc/systemd/system/${name}`,
    shipped(`packaging/${name}`),
  ]);
  return imageWith(
    { '/usr/local/bin/convect': executable, ...Object.fromEntries(units) },
    'apt-get install -y postgresql',
  );
}

const installing = (account) => `#!/bin/sh -e
until pg_isready; do sleep 5; done
runuser -u postgres -- psql -c "CREATE USER convect PASSWORD 'password'" -c 'CREATE DATABASE convect OWNER convect'
useradd --system convect
install -d -m 750 -g convect /etc/convect
echo '${JSON.stringify({ clouds: { convect: account } })}' >/etc/convect/clouds.yaml
echo '${JSON.stringify(SETTINGS)}' >/etc/convect/convect.yaml
systemctl enable --now ${UNITS}
`;

test('the two units make a stack, stop cleanly, and still have it after a reboot', async () => {
  const cloud = await startCloud(await serviceImage());
  const sandbox = cloud.sandbox.cloud;
  const user_data = installing(sandbox.cloudConfig('admin'));
  await cloud.up('host', hot({ host: server({ name: 'service', user_data_format: 'RAW', user_data }) }));
  await inTime(cloud.machines).toHaveLength(1);
  const [machine] = cloud.machines();
  const url = `http://${machine.address}:8004`;
  const api = client(url, (await logIn(sandbox.cloudConfig())).token);
  const isHealthy = () => inTime(async () => (await fetch(`${url}/healthz`)).status).toBe(200);
  const reaches = (path, status) =>
    inTime(async () => (await api.call('GET', path)).json.stack.stack_status).toBe(status);
  const networks = () => sandbox.list('networks').map(({ name }) => name);

  await isHealthy();
  const path = await api.start('made', hot({ net: network('from-the-unit') }));
  await reaches(path, 'CREATE_COMPLETE');
  expect(networks()).toContain('from-the-unit');
  expect(await machine.sh('stat -c "%U %a" /var/lib/convect /var/lib/convect/convect.key')).toBe(
    'convect 700\nconvect 600\n',
  );
  expect(await machine.sh(`systemctl show -P NRestarts ${UNITS}`)).toBe('0\n\n0\n');
  expect(await machine.sh(`systemctl stop ${UNITS}; systemctl show -P ExecMainStatus ${UNITS}`)).toBe('0\n\n0\n');

  await reboot(machine);
  await isHealthy();
  expect((await api.call('DELETE', path)).status).toBe(204);
  await reaches(path, 'DELETE_COMPLETE');
  expect(networks()).not.toContain('from-the-unit');
});
