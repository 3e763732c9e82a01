// Where stack commands run: in this process on the state folder, or through a service.

import { Client, runnerFor } from '../app/index.js';
import { loadPlugins } from '../plugin-host/load.js';
import { localAccess, Runtime } from '../runtime/index.js';
import { type GuestFlags, openToGuests } from './guests.js';
import type { CommonFlags } from './options.js';
import { notice } from './output.js';
import { tuneForShortRun } from './short-run.js';

export interface Backend {
  readonly stacks: Client;
  /** Absent with `--server`. */
  readonly runtime?: Runtime;
}

let isTold = false;

function tellOfSandbox(): void {
  if (!isTold) notice('Using the sandbox, a simulated cloud. For a real one, give --cloud or set OS_CLOUD.');
  isTold = true;
}

export async function withBackend<Result>(
  flags: CommonFlags,
  work: (backend: Backend) => Promise<Result>,
): Promise<Result> {
  if (flags.server) {
    return work({ stacks: new Client((await import('./remote.js')).remoteRunner(flags.server, flags.cloud)) });
  }

  const onError = (error: unknown): void => notice(`error: ${(error as Error).message}`);
  await using runtime = await Runtime.open({
    state: flags.state,
    cloud: flags.cloud,
    plugins: await loadPlugins(flags.plugins),
    onError,
  });
  tuneForShortRun();
  const access = localAccess(runtime, flags.cloud, tellOfSandbox, flags.project !== undefined);
  return await work({
    stacks: new Client(runnerFor(runtime, access)),
    runtime,
  });
}

/** For a command that changes the stack, or with `isApplying` false plans to. */
export function withGuests<Result>(
  name: string,
  flags: CommonFlags & GuestFlags,
  work: (backend: Backend) => Promise<Result>,
  isApplying = true,
): Promise<Result> {
  if (flags.server && (flags.listen || flags.publicUrl || flags.guests))
    throw new Error(
      'With --server the service listens for guests, so --listen, --public-url and --guests do not apply.',
    );
  return withBackend(flags, async (backend) => {
    const { runtime } = backend;
    if (!runtime) return work(backend);
    const { remembered, isHeld } = await runnerFor(runtime, localAccess(runtime, flags.cloud))('guestSettings', {
      stack: name,
    });
    // The process that holds a busy stack has the port, and the engine says who that is.
    await using _listening = await openToGuests(runtime, remembered, flags, isApplying && !isHeld);
    const result = await work(backend);
    if (isApplying) await runtime.purgeOldStacks();
    return result;
  });
}
