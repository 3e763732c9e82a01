// Spans are passed by hand: a context that follows promises would slow every operation, traced or not.
import type { Cloud } from '../../plugin/index.js';

export type Attributes = Readonly<Record<string, string | number | undefined>>;

export interface Span {
  child(name: string, attributes: Attributes, kind?: 'client'): Span;
  end(failure?: string, attributes?: Attributes): void;
}

export type Tracer = (name: string, attributes: Attributes) => Span;

interface Watcher {
  beforeChange(): void;
  onCall?(method: string, url: string): (status?: number) => void;
  readonly lists?: Map<object, unknown>;
  readonly once?: Cloud['once'];
}

export interface WatchableCloud extends Cloud {
  watchedBy(watcher: Watcher): Cloud;
}

/** The cloud as the watcher sees it, with a span under `parent` for each call. */
export function watched(cloud: WatchableCloud, watcher: Watcher, parent?: Span): Cloud {
  if (!parent) return cloud.watchedBy(watcher);
  return cloud.watchedBy({
    ...watcher,
    onCall(method, url) {
      // A query may hold a signature.
      const { hostname, pathname } = new URL(url);
      const about = { 'http.request.method': method, 'server.address': hostname, 'url.path': pathname };
      const span = parent.child(method, about, 'client');
      return (status) => {
        const failure = status === undefined ? 'No reply.' : status >= 500 ? `HTTP ${status}` : undefined;
        span.end(failure, { 'http.response.status_code': status });
      };
    },
  });
}
