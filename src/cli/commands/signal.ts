// The commands that speak to single resources.
import type { Json } from '../../template/index.js';
import { type Backend, withBackend } from '../backend.js';
import type { CommonFlags } from '../options.js';
import { print, printJson, printTable } from '../output.js';

/** With no service and no other command at work, this process acts on what it sent. */
async function seeThrough({ runtime, stacks }: Backend, name: string): Promise<void> {
  await runtime?.idle((await stacks.show(name, { outputs: false })).id);
}

function payloadOf(text: string): Json {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`--data is not JSON: ${(error as Error).message}`);
  }
}

export function signal(
  name: string,
  path: string,
  flags: CommonFlags & { data?: string; idempotencyKey?: string },
): Promise<void> {
  const payload = payloadOf(flags.data ?? 'null');
  return withBackend(flags, async (backend) => {
    await backend.stacks.signal(name, path, payload, flags.idempotencyKey);
    await seeThrough(backend, name);
    if (flags.json) printJson({ signalled: path });
    else print(`${path} has the signal. "convect events ${name}" shows what came of it.`);
  });
}

export function listHooks(name: string, flags: CommonFlags): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    const waiting = await stacks.hooks(name);
    if (flags.json) printJson(waiting);
    else if (waiting.length === 0) print('Nothing waits at a hook.');
    else
      printTable(
        ['RESOURCE', 'HOOK'],
        waiting.map(({ path, hook }) => [path, hook]),
      );
  });
}

export function clearHooks(name: string, paths: string[], flags: CommonFlags): Promise<void> {
  return withBackend(flags, async (backend) => {
    const cleared = (await backend.stacks.hooks(name)).filter(({ path }) => paths.includes(path));
    const idle = paths.find((path) => !cleared.some((each) => each.path === path));
    if (idle) throw new Error(`"${idle}" is not waiting at a hook. "convect hook list ${name}" shows what is.`);
    for (const { path, hook } of cleared) await backend.stacks.clearHook(name, path, hook);
    await seeThrough(backend, name);
    if (flags.json) printJson(cleared);
    else for (const { path, hook } of cleared) print(`${path} goes on from ${hook}.`);
  });
}
