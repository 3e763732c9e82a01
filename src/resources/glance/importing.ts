// Has Glance fetch an image's data from a URL.
import { type Context, type Document, unlessGone } from '../../plugin/index.js';
import type { RestItem } from '../shared/rest-item.js';

/** A failed import leaves the image queued again, and only its task says why. Older clouds show no tasks. */
async function importFailure(item: RestItem, image: Document): Promise<string | undefined> {
  const tasks = (await unlessGone(item.service.list(`${item.path}/tasks`, 'tasks'))) ?? [];
  const failed = tasks.find(({ status }) => status === 'failure');
  if (failed) return String(failed.message);
  return image.os_glance_failed_import ? `the store ${image.os_glance_failed_import} did not take it` : undefined;
}

export async function importFrom(context: Context<unknown>, item: RestItem, uri: string): Promise<void> {
  const before = await item.get();
  if (before.status === 'queued' && !before.os_glance_import_task && !(await importFailure(item, before)))
    await item.service.post(`${item.path}/import`, { method: { name: 'web-download', uri } });
  await context.waitFor(`the image ${item.id} to be imported`, async () => {
    const image = await item.get();
    if (item.is('failed', image)) throw await item.failure(image);
    const failure = image.status === 'queued' && (await importFailure(item, image));
    if (failure) throw new Error(`The image ${item.id} could not be imported: ${failure}`);
    return !item.is('busy', image);
  });
}
