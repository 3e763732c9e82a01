// Swift and S3, behind one interface.
import { type ObjectStore, type ObjectStoreAccess, ObjectStoreConfigError, type Place } from './objects.js';
import { openS3 } from './s3.js';
import { openSwift } from './swift.js';

export { type ObjectStore, type ObjectStoreAccess, ObjectStoreConfigError } from './objects.js';

/** These need no escaping, so every store and gateway reads them alike. */
const SEGMENT = /^(?!\.+$)[\w.-]+$/;

function placeOf(path: string): Place {
  const segments = path.replace(/\/+$/, '').split('/');
  if (!segments.every((segment) => SEGMENT.test(segment))) {
    throw new ObjectStoreConfigError(
      'Shared state is at swift://CONTAINER[/PREFIX] or s3://BUCKET[/PREFIX], whose names hold only letters, digits, "_", "-" and ".".',
    );
  }
  const [container = '', ...folders] = segments;
  return { container, prefix: folders.map((folder) => `${folder}/`).join('') };
}

/** Takes a `swift://` or `s3://` URL. It makes no call. */
export function openObjectStore(url: string, access: ObjectStoreAccess): ObjectStore {
  const place = placeOf(url.slice(url.indexOf('://') + 3));
  return /^swift:/i.test(url) ? openSwift(place, access) : openS3(place, access);
}
