import { expect, test } from 'vitest';
import { connect, login } from './client.js';

test('a volume grows within its quota, and never shrinks', async () => {
  const { volume } = await connect({ seed: { quotas: { volume: { gigabytes: 5 } } } });
  const { id, status } = await volume.make('/volumes', 'volume', { size: 2 });
  const extend = async (new_size) => (await volume.post(`/volumes/${id}/action`, { 'os-extend': { new_size } })).status;
  expect([status, await extend(1), await extend(6), await extend(5)]).toEqual(['creating', 400, 413, 202]);
  expect(await volume.read(`/volumes/${id}`)).toMatchObject({ size: 5, status: 'available' });
});

test('a snapshot holds its volume, and a backup outlives it', async () => {
  const { volume } = await connect();
  const { id: volume_id } = await volume.make('/volumes', 'volume', { size: 3 });
  const snapshot = await volume.make('/snapshots', 'snapshot', { volume_id });
  const backup = await volume.make('/backups', 'backup', { volume_id });
  expect((await volume.delete(`/volumes/${volume_id}`)).status).toBe(400);
  await volume.delete(`/snapshots/${snapshot.id}`);
  await volume.delete(`/volumes/${volume_id}`);

  const restored = await volume.make(`/backups/${backup.id}/restore`, 'restore', {});
  expect(await volume.read('/volumes/detail')).toMatchObject([
    { id: restored.volume_id, size: 3, status: 'available' },
  ]);
});

test('a private volume type serves only the projects that are given it', async () => {
  const { sandbox, volume, projectId } = await connect();
  const admin = (await login(sandbox, 'admin')).volume;
  const type = await admin.make('/types', 'volume_type', { name: 'fast', 'os-volume-type-access:is_public': false });
  await admin.make(`/types/${type.id}/encryption`, 'encryption', { provider: 'luks' });
  const { id } = await volume.make('/volumes', 'volume', { size: 1 });
  const retype = async () => (await volume.post(`/volumes/${id}/action`, { 'os-retype': { new_type: 'fast' } })).status;

  expect(await retype()).toBe(404);
  await admin.post(`/types/${type.id}/action`, { addProjectAccess: { project: projectId } });
  expect(await retype()).toBe(202);
  expect(await volume.read(`/volumes/${id}`)).toMatchObject({ volume_type: 'fast', encrypted: true });
  expect((await admin.delete(`/types/${type.id}`)).status).toBe(400);
});

test('a failed volume has its reason among the messages', async () => {
  const { sandbox, volume } = await connect();
  sandbox.failNext('volume', 'No room.');
  const { id } = await volume.make('/volumes', 'volume', { size: 1 });
  expect((await volume.read(`/volumes/${id}`)).status).toBe('error');
  expect(await volume.read(`/messages?resource_uuid=${id}`)).toMatchObject([{ user_message: 'No room.' }]);
});

test('an image is imported, patched and shared', async () => {
  const { sandbox, image } = await connect();
  const other = await login(sandbox, 'other');
  const { id } = (
    await image.post('/images', { name: 'mine', disk_format: 'qcow2', container_format: 'bare', old: 'x' })
  ).body;
  const patch = (...operations) =>
    image.patch(`/images/${id}`, operations, { 'content-type': 'application/openstack-images-v2.1-json-patch' });
  await image.post(`/images/${id}/import`, { method: { name: 'web-download', uri: 'https://images.example/a.qcow2' } });
  const { body } = await patch({ op: 'add', path: '/os_distro', value: 'debian' }, { op: 'remove', path: '/old' });
  expect([body.status, body.os_distro, body.old]).toEqual(['active', 'debian', undefined]);
  expect((await patch({ op: 'replace', path: '/visibility', value: 'public' })).status).toBe(403);

  expect((await other.image.get(`/images/${id}`)).status).toBe(404);
  await image.post(`/images/${id}/members`, { member: other.projectId });
  expect(await other.image.read('/images?name=mine')).toEqual([]);
  await other.image.put(`/images/${id}/members/${other.projectId}`, { status: 'accepted' });
  expect(await other.image.read('/images?name=mine')).toMatchObject([{ id }]);
});
