// The page is named in the fragment, so the service has one page to serve.
import { useEffect, useState } from 'preact/hooks';

export interface Place {
  readonly parts: readonly string[];
  readonly query: URLSearchParams;
}

export function href(parts: readonly string[], query: Record<string, string | undefined> = {}): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return `#/${parts.join('/')}${given.length > 0 ? `?${new URLSearchParams(given)}` : ''}`;
}

export const stackHref = (id: string, tab = 'graph', resource?: string): string =>
  href(['stacks', id, tab], { resource });
export const typeHref = (type: string): string => href(['types'], { type });

export function go(to: string): void {
  location.hash = to;
}

/** The present page, with one more member in its query. */
export const hereWith = (name: string): string => `${location.hash}${location.hash.includes('?') ? '&' : '?'}${name}`;

export function usePlace(): Place {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  const [path = '', query] = hash.slice(2).split('?');
  return { parts: path.split('/'), query: new URLSearchParams(query) };
}
