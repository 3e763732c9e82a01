import { expect, test } from 'vitest';
import { imageWithTools } from './image.js';
import { expectOnVolume, inTime, page, reboot, shipped, startCloud } from './support.js';

test('the TOSCA example serves its page from a mounted volume, also after a reboot', async () => {
  const cloud = await startCloud(await imageWithTools('slim'));
  await cloud.up('tosca', shipped('examples/tosca/web.yaml'), '-P', 'greeting=Good day');
  const [machine] = cloud.machines();
  expect(await page(machine.address)).toBe('Good day\n');
  await reboot(machine);
  await inTime(() => page(machine.address)).toBe('Good day\n');
  await expectOnVolume(cloud, machine, '/var/www/html/index.html');
  await cloud.down('tosca');
});
