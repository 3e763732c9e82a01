import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => void server.close().closeAllConnections() };
}

/**
 * One bucket, with Swift's flaw: `If-None-Match` is checked when a PUT begins, and of PUTs that overlap all succeed and
 * the last to begin stays. `writeMs` says how long each takes.
 */
export async function startMockS3() {
  const versions = new Map();
  let begun = 0;
  const mock = { objects: new Map(), writeMs: () => 0, ignoresConditions: false };
  const { objects } = mock;
  const server = await listen(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://mock');
    const name = pathname.replace(/^\/bucket\/?/, '');
    const body = await buffer(request);
    const refuse = (status, code) => response.writeHead(status).end(`<Error><Code>${code}</Code></Error>`);
    if (!pathname.startsWith('/bucket')) return refuse(404, 'NoSuchBucket');
    if (name === '') {
      const names = [...objects.keys()].filter((each) => each.startsWith(searchParams.get('prefix'))).sort();
      const page = names.slice(0, Number(searchParams.get('max-keys')));
      return response.end(page.map((each) => `<Key>${each}</Key>`).join(''));
    }
    if (request.method === 'GET') return objects.has(name) ? response.end(objects.get(name)) : refuse(404, 'NoSuchKey');
    if (request.method === 'DELETE') objects.delete(name);
    else {
      if (request.headers['if-none-match'] && objects.has(name) && !mock.ignoresConditions)
        return refuse(412, 'PreconditionFailed');
      const [version, pause] = [++begun, mock.writeMs()];
      if (pause > 0) await sleep(pause);
      if (version > (versions.get(name) ?? 0)) {
        versions.set(name, version);
        objects.set(name, body);
      }
    }
    response.end();
  });
  return Object.assign(mock, server);
}
