import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** Gives its port. */
export async function listening(handler, host = '127.0.0.1', port = 0) {
  const server = createServer(handler).listen(port, host);
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Runs a program until the test ends, or until what this gives is called. */
export async function running(command, ...args) {
  const child = spawn(command, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  await once(child, 'spawn');
  const ended = once(child, 'close');
  async function stop() {
    child.kill();
    await ended;
  }
  onTestFinished(stop);
  return stop;
}
