import { digestOf, readIfPresent, scratchFolder, statePath, writePrivate } from '../disk.js';
import { shownUrl } from '../http.js';
import { log, messageOf } from '../log.js';
import { unpack } from './archive.js';
import { absolutePath, type Section } from './step.js';

/** These wrap everything in a folder that is named after the commit. */
const GITHUB_SNAPSHOT = /^https?:\/\/(api\.)?github\.com\/.+\/(tarball|zipball)(\/|$)/;

export const sources: Section = (section, downloads) =>
  section.entries().map(([key, source]) => {
    const [folder, save, url] = [absolutePath(key, source), downloads(source), shownUrl(source.text())];
    return async (changes) => {
      log(`Unpacking ${url} into ${folder}`);
      // Not /tmp, which may be in memory.
      using scratch = scratchFolder('/var/tmp');
      const archive = scratch.file('archive');
      await save(archive);
      await unpack(archive, folder, GITHUB_SNAPSHOT.test(url) ? 1 : 0).catch((error) => {
        throw new Error(`Cannot unpack ${url}: ${messageOf(error)}`);
      });
      const [record, digest] = [statePath('sources', folder), await digestOf(archive)];
      if (readIfPresent(record) !== digest) changes.add('sources', folder);
      writePrivate(record, digest);
    };
  });
