import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { folderWith, hot } from '../api/support.js';
import { aws } from '../scaling/balanced.js';
import { stockImage } from './image.js';
import { expectOnVolume, inTime, reboot, shipped, startCloud } from './support.js';

const PASSWORD = "it's$ecret\\1";
const instance = hot(
  {
    db: aws('RDS::DBInstance', {
      DBName: 'shop',
      Engine: 'MySQL',
      MasterUsername: 'owner',
      MasterUserPassword: PASSWORD,
      DBInstanceClass: 'db.m1.small',
      AllocatedStorage: '1',
      Port: '3307',
    }),
  },
  {
    parameters: { DbImageId: { type: 'string', default: 'debian' } },
    outputs: { address: { value: { get_attr: ['db', 'Endpoint.Address'] } } },
  },
);

/** An environment that gives the template more than its 15 minutes, which emulation on a busy machine may need. */
function withMoreTime() {
  const template = readFileSync(shipped('templates/db-instance.yaml'), 'utf8').replace('timeout: 900', 'timeout: 3000');
  const environment = { resource_registry: { 'AWS::RDS::DBInstance': 'db.yaml' } };
  return join(folderWith({ 'db.yaml': template, 'env.yaml': environment }), 'env.yaml');
}

test('AWS::RDS::DBInstance lets its user in, and keeps its data on the volume through a reboot', async () => {
  const cloud = await startCloud(await stockImage());
  const { outputs } = await cloud.up('rds', instance, '-e', withMoreTime());
  const [machine] = cloud.machines();
  const login = `MYSQL_PWD='${PASSWORD.replace("'", "'\\''")}' mariadb -h ${outputs.address} -P 3307 -u owner shop`;
  await machine.sh(`${login} -e "CREATE TABLE kept AS SELECT 'before' AS word"`);
  await reboot(machine);
  await inTime(() => machine.sh(`${login} -Ne 'SELECT word FROM kept'`)).toBe('before\n');
  await expectOnVolume(cloud, machine, '/var/lib/mysql/shop');
  await cloud.down('rds');
});

test("the provider example's web server logs in to its database on a server", async () => {
  const cloud = await startCloud(await stockImage());
  await cloud.up('app', shipped('examples/providers/app.yaml'), '-e', shipped('examples/providers/on-server.env.yaml'));
  await inTime(() => cloud.machines(/web/)).toHaveLength(1);
  const [web] = cloud.machines(/web/);
  await inTime(() => web.sh('cat /etc/shop/database-url')).toMatch(/^mysql:/);
  const { hostname, username, password, pathname } = new URL(await web.sh('cat /etc/shop/database-url'));
  const login = `mariadb -h ${hostname} -u ${username} -p${password} ${pathname.slice(1)}`;
  await inTime(() => web.sh(`${login} -Ne 'SELECT DATABASE()'`)).toBe('shop\n');
  await cloud.down('app');
});
