import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, folderWith, startWorld } from '../api/support.js';
import { scalable, watching } from '../scaling/support.js';
import { freePort, running } from './programs.js';

test('Alertmanager grows a group when an alert fires, and not when it is resolved', async () => {
  const api = await (await startWorld()).as('demo');
  const group = watching(api, await api.create('web', scalable()));
  const folder = folderWith({
    'config.yml': {
      route: { receiver: 'grow', group_wait: '0s', group_interval: '1s', repeat_interval: '1h' },
      receivers: [{ name: 'grow', webhook_configs: [{ url: (await group.outputs()).up, send_resolved: true }] }],
    },
  });
  const address = `127.0.0.1:${await freePort()}`;
  await running(
    'prometheus-alertmanager',
    `--config.file=${join(folder, 'config.yml')}`,
    `--storage.path=${folder}`,
    `--web.listen-address=${address}`,
    '--cluster.listen-address=',
    '--log.level=warn',
  );
  async function alert(more) {
    const body = JSON.stringify([{ labels: { alertname: 'Busy' }, ...more }]);
    const headers = { 'content-type': 'application/json' };
    return (await fetch(`http://${address}/api/v2/alerts`, { method: 'POST', headers, body })).status;
  }

  await eventually(alert).toBe(200);
  await group.rests(2, 1);
  expect(await alert({ endsAt: new Date().toISOString() })).toBe(200);
  await group.rests(2, 2);
  expect(await group.signals()).toContain('The alarm is "resolved", so nothing changes.');
});
