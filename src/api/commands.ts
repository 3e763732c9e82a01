// The routes behind `--server` and the console: one for each remote command, with its input as the body.
import { CONSOLE_COMMANDS, type InputOf, REMOTE_COMMANDS, type RemoteName } from '../app/index.js';
import { anything, object } from '../app/schema.js';
import { toPlain } from '../template/index.js';
import { badRequest } from './fault.js';
import type { Call, Route } from './route.js';
import { flawOf } from './validation.js';

export const COMMAND_PATH = '/convect/';

const OLD_CLIENT =
  'This client is older than the service: it sends a list of "arguments", and the service takes them by name. Upgrade the "convect" command, or reload the console.';

async function runCommand(call: Call, name: RemoteName): Promise<object> {
  if (call.body.names.includes('arguments')) throw badRequest(OLD_CLIENT);
  const input = toPlain(call.json) ?? {};
  const flaw = flawOf(REMOTE_COMMANDS[name].input, input, 'The body');
  if (flaw) throw badRequest(flaw);
  return { result: await call.run(name, input as InputOf<RemoteName>) };
}

function routeOf(name: RemoteName): Route {
  const { summary, role, input: body } = REMOTE_COMMANDS[name];
  const replies = { 200: object({ result: anything("The command's result.") }) };
  return {
    method: 'POST',
    path: COMMAND_PATH + name,
    summary,
    role,
    body,
    replies,
    handle: (call) => runCommand(call, name),
  };
}

export const commandRoutes: Route[] = (Object.keys(REMOTE_COMMANDS) as RemoteName[]).map(routeOf);
export const consoleCommandRoutes: Route[] = (Object.keys(CONSOLE_COMMANDS) as RemoteName[]).map(routeOf);
