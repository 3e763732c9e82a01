import { expect, test } from 'vitest';
import { balanced } from '../scaling/balanced.js';
import { imageWithTools, stockImage } from './image.js';
import { inTime, page, startCloud } from './support.js';

const UserData = `#!/bin/sh
mkdir /srv/site && hostname -I | tr -d ' \n' >/srv/site/index.html
systemd-run python3 -m http.server --directory /srv/site 8080
`;
const HealthCheck = { Target: 'HTTP:8080/', Interval: 10, Timeout: 9, HealthyThreshold: 1, UnhealthyThreshold: 2 };

test('HAProxy follows its group as that grows and shrinks', async () => {
  const [withTools, stock] = [await imageWithTools('full'), await stockImage()];
  const cloud = await startCloud(({ name }) => (/balancer/.test(name) ? withTools : stock));
  await cloud.up('web', balanced({ balancer: { HealthCheck }, launch: { UserData }, group: { DesiredCapacity: 1 } }));
  const [balancer] = cloud.machines(/balancer/);

  async function answering() {
    const seen = new Set();
    for (let count = 0; count < 4; count++) seen.add(await page(balancer.address));
    return [...seen].sort();
  }
  async function follows(size) {
    const members = () => cloud.machines().filter((each) => each !== balancer);
    await inTime(members).toHaveLength(size);
    const addresses = members()
      .map(({ address }) => address)
      .sort();
    await inTime(answering).toEqual(addresses);
    expect(
      (await balancer.sh('awk \'$1 == "server" {print $2}\' /etc/haproxy/haproxy.cfg | sort')).split('\n'),
    ).toEqual([...addresses, '']);
  }

  await follows(1);
  await cloud.convect('signal', 'web', 'up');
  await follows(2);
  await cloud.convect('signal', 'web', 'down');
  await follows(1);
  await cloud.down('web');
});
