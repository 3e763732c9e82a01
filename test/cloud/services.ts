// For the tests of services whose things `stack.shown` does not know.
import { expect } from 'vitest';
import { unlessGone } from '../../src/openstack/index.js';
import { hot } from './support.js';

/** Asks one service for the things of a stack. `paths` gives each resource's collection. */
export function inspector(stack, service, paths) {
  const seen = new Set<string>();
  const pathOf = (name) => {
    const collection = typeof paths[name] === 'function' ? paths[name]() : paths[name];
    const path = `${collection}/${encodeURIComponent(stack.id(name).split('/').at(-1))}`;
    seen.add(path);
    return path;
  };
  const api = stack.service(service);
  return {
    api,
    pathOf,
    async shown(name) {
      const reply = await api.get(pathOf(name));
      const [first, ...others] = Object.values(reply);
      return others.length === 0 ? first : reply;
    },
    /** Takes every resource out of the stack. Nothing that was ever looked at may be left. */
    async expectAllDeleted() {
      Object.keys(paths).forEach(pathOf);
      await stack.up(hot({}));
      for (const path of seen) expect(await unlessGone(api.request('GET', path)), path).toBeUndefined();
    },
  };
}
