// Reads a list from all its pages.
import { CloudUnavailable, type Document, hasStatus, type Query } from './cloud.js';

/** How often a list may lose its place before Convect gives up on it. */
const MAX_LOST_MARKERS = 50;

/** Where the next page starts. The rest of the link is not used: behind a proxy its scheme or host can be wrong. */
function nextPage(page: Document, key: string): Query | undefined {
  const links = (page[`${key}_links`] ?? page.links) as { rel: string; href: string }[] | { next?: string } | undefined;
  const link = page.next ?? (Array.isArray(links) ? links.find(({ rel }) => rel === 'next')?.href : links?.next);
  if (typeof link !== 'string') return undefined;
  const { marker, offset, limit } = Object.fromEntries(new URL(link, 'http://base.invalid').searchParams);
  return (marker ?? offset) ? { marker, offset, limit } : undefined;
}

/** `subject` names the service and the URL, for messages. */
export async function readPages(
  subject: string,
  key: string,
  read: (position: Query) => Promise<Document | undefined>,
): Promise<Document[]> {
  const all: Document[] = [];
  const visited = new Set<string>();
  let lostMarkers = 0;
  for (let position: Query | undefined = {}; position; ) {
    const place = JSON.stringify(position);
    if (visited.has(place)) throw new CloudUnavailable(`${subject} lists the same page of ${key} again and again.`);
    visited.add(place);
    let page: Document | undefined;
    try {
      page = await read(position);
    } catch (error) {
      if (position.marker === undefined || !hasStatus(error, 400, 404)) throw error;
      if (++lostMarkers > MAX_LOST_MARKERS)
        throw new CloudUnavailable(`${subject} keeps losing its place in the list of ${key}.`, undefined, true);
      // The item that marks the page has been deleted. Its neighbours may be going too, so each step back is longer.
      all.length = Math.max(all.length - 2 ** (lostMarkers - 1), 0);
      const marker = all.at(-1)?.id;
      if (marker === undefined) all.length = 0;
      position = marker === undefined ? {} : { limit: position.limit, marker: String(marker) };
      visited.clear();
      continue;
    }
    const items: unknown = page?.[key];
    if (!page || !Array.isArray(items) || items.includes(null))
      throw new CloudUnavailable(`${subject} gave no list of ${key}.`, undefined, true);
    for (const item of items) all.push(item);
    position = items.length > 0 ? nextPage(page, key) : undefined;
  }
  return all;
}
