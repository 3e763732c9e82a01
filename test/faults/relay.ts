// A TCP relay on loopback between one process and the database, which can be cut as a network is: in silence.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';

export async function startRelay(port) {
  const sockets = new Set();
  let isCut = false;
  const server = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from.setNoDelay());
      from.on('data', (data) => isCut || to.write(data));
      from.on('error', () => {});
      from.on('close', () => {
        sockets.delete(from);
        if (!isCut) to.destroy();
      });
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    port: server.address().port,
    cut() {
      isCut = true;
    },
    /** The connections from before have lost data, so they are reset. */
    heal() {
      isCut = false;
      for (const socket of sockets) socket.destroy();
    },
  };
}
