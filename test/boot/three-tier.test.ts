import { expect, test } from 'vitest';
import { imageWithTools } from './image.js';
import { page, shipped, startCloud } from './support.js';

test('each web server of the three-tier example serves a page from the database', async () => {
  const cloud = await startCloud(await imageWithTools('slim'));
  await cloud.up('shop', shipped('examples/three-tier.ts'));
  const [[database], servers] = [cloud.machines(/db-server/), cloud.machines(/web-nova/)];
  expect(servers).toHaveLength(2);
  for (const { address } of servers) expect(await page(address)).toMatch(/^Hello from MariaDB 10\.11/);
  await database.sh(`mariadb shop -e "UPDATE pages SET body = 'Sold out'"`);
  for (const { address } of servers) expect(await page(address)).toBe('Sold out\n');
  await cloud.down('shop');
});
