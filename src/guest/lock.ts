import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';

const FOLDER = '/run/convect-guest';

/** Gives nothing if another process holds it. It is a listening socket, so it ends with its process. */
export async function takeLock(name: string): Promise<Disposable | undefined> {
  const path = `${FOLDER}/${name}.sock`;
  mkdirSync(FOLDER, { recursive: true, mode: 0o700 });
  const probe = connect(path);
  const isHeld = await once(probe, 'connect').then(Boolean, () => false);
  probe.destroy();
  if (isHeld) return undefined;
  rmSync(path, { force: true });
  const server = createServer((socket) => socket.destroy()).listen(path);
  await once(server.unref(), 'listening');
  return { [Symbol.dispose]: () => server.close() };
}
