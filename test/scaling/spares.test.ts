import { expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';

const server = (image) => ({
  type: 'OS::Nova::Server',
  properties: { image, flavor: 'm1.tiny', networks: [{ allocate_network: 'none' }] },
});

const GROUPS = {
  'a scaling group': (member, rolling_updates) => ({
    type: 'OS::Heat::AutoScalingGroup',
    properties: { min_size: 2, max_size: 2, resource: member, rolling_updates },
  }),
  'a resource group': (member, rolling_update) => ({
    type: 'OS::Heat::ResourceGroup',
    properties: { count: 2, resource_def: member },
    update_policy: { rolling_update },
  }),
};

const hot = (resources) => ({ heat_template_version: '2021-04-16', resources });
const created = (changes) => changes.filter(({ action }) => action === 'create');

for (const [kind, group] of Object.entries(GROUPS)) {
  const template = (image, min_in_service, max_batch_size = 1) =>
    hot({ web: group(server(image), { min_in_service, max_batch_size }) });

  test.for([
    [2, 1, 1],
    [2, 2, 2],
    [1, 2, 1],
    [1, 1, 0],
  ])(
    `the plan of ${kind} lists the spares that its update makes (%i in service, %i at once)`,
    async ([kept, size, count]) => {
      await using sandbox = await startSandbox();
      await sandbox.up('web', template('cirros', kept, size));
      expect(await sandbox.changes('web', template('cirros', kept, size))).toEqual([]);

      const spares = created(await sandbox.changes('web', template('debian', kept, size)));
      expect(spares.map(({ reason }) => reason)).toEqual(Array(count).fill(expect.stringContaining('stands in')));
      const before = (await sandbox.stacks.events('web')).at(-1).sequence;
      expect((await sandbox.up('web', template('debian', kept, size))).status).toBe('UPDATE_COMPLETE');
      const events = await sandbox.stacks.events('web', { after: before });
      const made = events.filter(({ status }) => status === 'CREATE_COMPLETE').map(({ path }) => path);
      expect(made.sort()).toEqual(spares.map(({ path }) => path).sort());
      expect(await sandbox.list('servers')).toHaveLength(2);
    },
  );

  test(`the plan of ${kind} is refused if the quota has no room for a spare`, async () => {
    await using sandbox = await startSandbox({ seed: { quotas: { compute: { instances: 2 } } } });
    await sandbox.up('web', template('cirros', 2));
    const { diagnostics } = await sandbox.plan('web', template('debian', 2));
    expect(diagnostics).toMatchObject([{ severity: 'error', message: expect.stringContaining('quota for servers') }]);
    expect((await sandbox.plan('web', template('debian', 1))).valid).toBe(true);
  });
}
