import { Refusal } from '../../engine/index.js';
import { type Cloud, CloudError, segment } from '../../openstack/index.js';
import { RequestRefusal } from '../errors.js';

/** @limit Templates: Objects in a `files_container` */
const MAX_OBJECTS = 1000;

/** The objects of a Swift container, but for those that are among the `given` files. */
export async function containerFiles(
  cloud: Cloud,
  container: string,
  given: ReadonlyMap<string, string>,
  maxBytes: number,
): Promise<[name: string, text: string][]> {
  if (!(await cloud.hasService('object-store')))
    throw new RequestRefusal('malformed', '"files_container" needs Swift, which this cloud lacks.');
  const swift = cloud.service('object-store');

  const tooLarge = new Refusal(
    'limit',
    `The container ${container} holds more than ${MAX_OBJECTS} objects or ${maxBytes} bytes.`,
  );
  try {
    const path = `/${segment(Buffer.from(container).toString())}`;
    const query = { format: 'json', limit: MAX_OBJECTS + 1 };
    const objects = (await swift.get<{ name: string; bytes: number }[] | undefined>(path, { query })) ?? [];
    if (objects.length > MAX_OBJECTS || objects.reduce((sum, { bytes }) => sum + bytes, 0) > maxBytes) throw tooLarge;
    const files: [string, string][] = [];
    let room = maxBytes;
    for (const { name, bytes } of objects.filter((each) => !given.has(each.name))) {
      // An object in segments is listed as empty, however large it is. Swift refuses a range of one that is empty.
      const object = `${path}/${segment(name)}`;
      const size = bytes || Number((await swift.request('HEAD', object)).headers['content-length']);
      const body =
        size > 0
          ? (await swift.request('GET', object, { headers: { range: `bytes=0-${room}` } })).body
          : Buffer.alloc(0);
      room -= body.length;
      if (room < 0) throw tooLarge;
      files.push([name, body.toString()]);
    }
    return files;
  } catch (error) {
    if (!(error instanceof CloudError)) throw error;
    throw new RequestRefusal(
      'no-such-record',
      `The files of the container ${container} could not be read: ${error.message}`,
    );
  }
}
