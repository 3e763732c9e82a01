// Fetching the URLs that users give, within the operator's allow-list.
import { type Fetch, readText } from '../loader/index.js';
import type { Config } from './config.js';

const MAX_REDIRECTS = 5;

function isUnder(url: URL, prefix: URL): boolean {
  const folder = prefix.pathname.replace(/\/?$/, '/');
  if (url.origin !== prefix.origin || url.protocol !== prefix.protocol || url.username || url.password) return false;
  // Some servers decode an escaped slash, or drop what follows a semicolon, before they resolve "..".
  const mayClimb = folder !== '/' && /%2f|%5c|%25|(\.|%2e){2}(;|%3b)/i.test(url.pathname.slice(folder.length));
  return `${url.pathname}/`.startsWith(folder) && !mayClimb;
}

export function isAllowed({ allow }: Pick<Config['fetch'], 'allow'>, address: string | URL): boolean {
  const url = URL.parse(String(address));
  return url !== null && allow.some((prefix) => isUnder(url, new URL(prefix)));
}

/** For one request: all that it fetches shares one allowance of time and bytes. */
export function allowedFetch({ allow, seconds }: Config['fetch'], maxBytes: number): Fetch {
  let signal: AbortSignal | undefined;
  let bytes = 0;

  async function follow(url: URL | null, redirects: number): Promise<string> {
    if (!url || !isAllowed({ allow }, url))
      throw new Error(
        `${redirects > 0 ? 'it redirects to a URL that' : 'the URL'} is not on this service's allow-list`,
      );
    if (bytes >= maxBytes) throw new Error(`the fetched files pass the limit of ${maxBytes} bytes`);
    signal ??= AbortSignal.timeout(seconds * 1000);
    const response = await fetch(url, { signal, redirect: 'manual' });
    if (response.ok) {
      const text = response.body ? await readText(response.body, maxBytes) : '';
      bytes += Buffer.byteLength(text);
      return text;
    }
    await response.body?.cancel();
    const location = response.status < 400 && response.headers.get('location');
    if (!location) throw new Error(`the server answered ${response.status}`);
    if (redirects === MAX_REDIRECTS) throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
    return follow(URL.parse(location, url.href), redirects + 1);
  }
  return (url) => follow(URL.parse(url), 0);
}
