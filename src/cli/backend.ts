// Where stack commands run: in this process on the state folder, or through a service.

import { loadPlugins } from '../plugin-host/load.js';
import { findStack } from '../runtime/access.js';
import { Handovers } from '../runtime/handovers.js';
import { localAccess, Runtime, Stacks, Templates } from '../runtime/index.js';
import type { HandoverCommands, StackCommands, TemplateCommands } from '../runtime/remote-methods.js';
import { type GuestFlags, openToGuests } from './guests.js';
import type { CommonFlags } from './options.js';
import { notice } from './output.js';

export interface Backend {
  readonly stacks: StackCommands;
  readonly templates: TemplateCommands;
  readonly handovers: HandoverCommands;
  /** Absent with `--server`. */
  readonly runtime?: Runtime;
}

export async function withBackend(flags: CommonFlags, work: (backend: Backend) => Promise<void>): Promise<void> {
  if (flags.server) {
    const remote = await (await import('./remote.js')).remoteStacks(flags.server, flags.cloud);
    return work({ stacks: remote, templates: remote, handovers: remote });
  }

  const onError = (error: unknown): void => notice(`error: ${(error as Error).message}`);
  await using runtime = await Runtime.open({ state: flags.state, plugins: await loadPlugins(flags.plugins), onError });
  let isTold = false;
  const access = localAccess(runtime, flags.cloud, () => {
    if (!isTold) notice('Using the sandbox, a simulated cloud. For a real one, give --cloud or set OS_CLOUD.');
    isTold = true;
  });
  await work({
    stacks: new Stacks(runtime, access),
    templates: new Templates(runtime, access),
    handovers: new Handovers(runtime, access),
    runtime,
  });
}

/** For a command that changes the stack, or with `isApplying` false plans to. */
export function withGuests(
  name: string,
  flags: CommonFlags & GuestFlags,
  work: (backend: Backend) => Promise<void>,
  isApplying = true,
): Promise<void> {
  if (flags.server && (flags.listen || flags.publicUrl || flags.guests))
    throw new Error(
      'With --server the service listens for guests, so --listen, --public-url and --guests do not apply.',
    );
  return withBackend(flags, async (backend) => {
    const { runtime } = backend;
    if (!runtime) return work(backend);
    const stack = await findStack(runtime, localAccess(runtime, flags.cloud), name);
    const root = stack && (await runtime.store.tree(stack.id).root());
    // The process that holds a busy stack has the port, and the engine says who that is.
    const isFree = !root || !runtime.supervisor.isHeld(root);
    await using _listening = await openToGuests(runtime, root?.guests ?? {}, flags, isApplying && isFree);
    await work(backend);
  });
}
