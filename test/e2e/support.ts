import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { startGuest } from './guest-root.js';

/** One image serves all these tests, since each takes a minute or two to make. */
const PACKAGES = [
  'puppet-agent',
  'ansible-core',
  'rpm',
  'dnf',
  'zypper',
  'createrepo-c',
  'xz-utils',
  'bzip2',
  'python3-pip',
  'nodejs',
];
/** The tests run once for each of the two packages. */
export const IS_SLIM = process.env.CONVECT_TEST_GUESTS === 'slim';
export const PACKAGE = IS_SLIM ? 'convect-guest-slim' : 'convect-guest';
const PROJECT = join(import.meta.dirname, '../..');
export const BUILT = join(PROJECT, 'build/guest');

const BUILD_IF_STALE = `
[ -e build/guest.done ] && [ -z "$(find src/guest packaging/guest package-lock.json -newer build/guest.done)" ] && exit
rm -rf build/guest && node packaging/guest/build.js && touch build/guest.done
`;

export async function builtFile(ending, { isSlim = false } = {}) {
  const script = `mkdir -p build; exec 9>build/guest.lock; flock 9; ${BUILD_IF_STALE}`;
  await promisify(execFile)('sh', ['-c', script], { cwd: PROJECT });
  return join(
    BUILT,
    readdirSync(BUILT).find((name) => name.endsWith(ending) && name.includes('-slim') === isSlim),
  );
}

/** A server without the tools, for the length of the test. */
export async function stockGuest({ hasNode = false } = {}) {
  const guest = await startGuest({ packages: PACKAGES });
  onTestFinished(() => guest[Symbol.asyncDispose]());
  if (!hasNode) await guest.sh('rm /usr/bin/node /usr/bin/nodejs');
  return guest;
}

export async function guestWithTools() {
  const [guest, deb] = await Promise.all([stockGuest({ hasNode: IS_SLIM }), builtFile('.deb', { isSlim: IS_SLIM })]);
  guest.copyIn(deb, '/run/tools.deb');
  await guest.sh('dpkg -i /run/tools.deb');
  return guest;
}

/** A server of the test's, which the guest can reach. `answer` gives a body, or [status, body, headers]. */
export async function mockFor(guest, answer, { address = '127.0.0.1', port = 0, make = createServer } = {}) {
  const requests = [];
  const server = make(async (incoming, reply) => {
    const url = new URL(incoming.url, `http://${incoming.headers.host}`);
    const { method, headers } = incoming;
    const request = {
      method,
      headers,
      host: url.host,
      path: url.pathname,
      query: Object.fromEntries(url.searchParams),
    };
    requests.push(Object.assign(request, { body: await text(incoming) }));
    const given = await answer(request);
    const [status, body = '', replyHeaders = {}] = Array.isArray(given) ? given : [200, given];
    reply
      .writeHead(status, replyHeaders)
      .end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const to = server.address().port;
  await guest.reach(port || to, { address, to });
  return { url: `http://${address}:${port || to}`, requests };
}

/** The query API's reply, in Amazon's form. */
export const described = (metadata) => ({
  DescribeStackResourceResponse: {
    DescribeStackResourceResult: {
      StackResourceDetail: { Metadata: JSON.stringify(metadata), LastUpdatedTimestamp: 1 },
    },
  },
});
