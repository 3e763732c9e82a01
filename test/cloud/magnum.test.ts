import { expect, test } from 'vitest';
import { driftOf, handoversOf } from '../adoption/support.js';
import { inspector } from './services.js';
import { attr, hot, newStack, os, ref, unique } from './support.js';

test('a cluster and a node group are made, resized in place, imported again and deleted', {
  timeout: 600_000,
}, async () => {
  const stack = await newStack();
  const name = unique();
  const template = (workers, limits) =>
    hot(
      {
        image: os('Glance::UploadedImage', {
          data: 'ZGlzaw==',
          disk_format: 'raw',
          container_format: 'bare',
          os_distro: 'lab',
        }),
        kind: os('Magnum::ClusterTemplate', {
          coe: 'kubernetes',
          image: ref('image'),
          flavor: 'm1.small',
          master_flavor: 'm1.small',
          external_network: 'public',
          labels: { tier: 1 },
          docker_storage_driver: 'overlay2',
        }),
        cluster: os('Magnum::Cluster', { name, cluster_template: ref('kind'), node_count: workers }),
        batch: os('Magnum::NodeGroup', { cluster: ref('cluster'), name: 'batch', flavor: 'm1.tiny', ...limits }),
      },
      { api: attr('cluster', 'api_address') },
    );
  const { shown, api, pathOf, expectAllDeleted } = inspector(stack, 'container-infra', {
    kind: '/clustertemplates',
    cluster: '/clusters',
    batch: () => `/clusters/${stack.id('cluster')}/nodegroups`,
  });
  const { outputs } = await stack.up(template(1, { node_count: 1, max_node_count: 2 }));
  expect(outputs.api).toMatch(/^https:/);
  const grown = template(2, { node_count: 4, min_node_count: 3 });
  expect((await stack.up(grown)).replaced).toEqual([]);
  expect(await shown('cluster')).toMatchObject({ name, node_count: 6 });
  expect(await shown('batch')).toMatchObject({ node_count: 4, min_node_count: 3, max_node_count: null });

  await api.patch(pathOf('batch'), [{ op: 'replace', path: '/min_node_count', value: 1 }]);
  await expect.poll(() => stack.drift(), { timeout: 60_000, interval: 1000 }).toEqual(['update batch min_node_count']);
  await stack.repair();

  const stacks = handoversOf(stack.target);
  const { document } = await stacks.abandon(stack.name);
  const found = await stacks.findUnmanaged({ ids: [stack.id('cluster')] });
  await stacks.adopt('again', found.document);
  const drift = await driftOf(stack.target, 'again');
  await stacks.abandon('again');
  await stacks.adopt(stack.name, document);
  expect([found.resources.map(({ physical_id }) => physical_id), drift]).toEqual([
    ['kind', 'cluster', 'batch'].map(stack.id),
    [],
  ]);
  await expectAllDeleted();
});
