// One sandbox with a port for each process, so that the suite knows who makes each call.
import { startSandboxCloud } from '../../src/sandbox/index.js';

const DELAYS = { server: 400, volume: 200, attachment: 200 };
const UUID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const STACK_NAME = /stack\d+x\d+/;

export const isChange = ({ method, path }) => method !== 'GET' && !path.startsWith('/identity');

export async function startCloud(file) {
  const own = await startSandboxCloud({ file });
  const doors = [own];
  const stackById = new Map();
  let interceptors = [];

  /** The name of the stack that a call is for: default names hold it, and ids lead back to the calls that made them. */
  function stackOf({ path, body }) {
    const text = path + JSON.stringify(body);
    return STACK_NAME.exec(text)?.[0] ?? (text.match(UUID) ?? []).map((id) => stackById.get(id)).find(Boolean);
  }

  async function learn(request, proceed) {
    const reply = await proceed();
    const made = request.method === 'POST' && Object.values(reply.body ?? {})[0]?.id;
    if (made && !stackById.has(made)) stackById.set(made, stackOf(request));
    return reply;
  }

  function pass(call, [first, ...rest], last) {
    return first ? first(call, () => pass(call, rest, last)) : learn(call, last);
  }

  return {
    own,
    async doorFor(process) {
      const door = await startSandboxCloud({ file, delays: DELAYS });
      door.intercept((request, proceed) =>
        pass({ ...request, process, stack: stackOf(request) }, interceptors, proceed),
      );
      doors.push(door);
      return door;
    },
    /** As the sandbox's, for the calls of all processes. The handler must give an outcome. */
    intercept(handler) {
      interceptors = [...interceptors, handler];
      return () => {
        interceptors = interceptors.filter((other) => other !== handler);
      };
    },
    close: () => Promise.all(doors.map((door) => door.close())),
  };
}
