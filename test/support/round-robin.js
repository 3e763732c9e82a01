// round-robin.js PORT TARGET...: a load balancer on loopback that sends each request to the next target port.
import { createServer, request } from 'node:http';

const [port, ...targets] = process.argv.slice(2);
let turn = 0;

createServer((incoming, outgoing) => {
  const { method, url: path, headers } = incoming;
  const passed = request(
    { host: '127.0.0.1', port: targets[turn++ % targets.length], method, path, headers },
    (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
  );
  incoming.pipe(passed.on('error', () => outgoing.destroy()));
}).listen(port, '127.0.0.1');
