import type { Address } from '../../api/address.js';
import { startLocalConsole } from '../../api/console/local.js';
import { loadPlugins } from '../../plugin-host/load.js';
import { Runtime } from '../../runtime/index.js';
import { type GuestFlags, openToGuests } from '../guests.js';
import type { CommonFlags } from '../options.js';
import { notice, print, printJson } from '../output.js';
import { untilStopped } from '../until-stopped.js';

interface ConsoleFlags extends CommonFlags, GuestFlags {
  readonly guestListen?: Address;
}

export async function serveConsole(flags: ConsoleFlags): Promise<void> {
  const onError = (error: unknown): void => notice(`error: ${(error as Error).message}`);
  await using runtime = await Runtime.open({ state: flags.state, plugins: await loadPlugins(flags.plugins), onError });
  if (runtime.clouds.configured(flags.cloud)?.kind !== 'named')
    notice('New stacks go to the sandbox, a simulated cloud. For a real one, give --cloud or set OS_CLOUD.');
  const { guestListen: listen, publicUrl, guests } = flags;
  await using _guests =
    listen || publicUrl || guests ? await openToGuests(runtime, {}, { listen, publicUrl, guests }, true) : undefined;
  await using served = await startLocalConsole(runtime, flags.listen ?? { host: '127.0.0.1', port: 0 }, flags.cloud);
  const stopped = untilStopped();
  if (flags.json) printJson({ url: served.url });
  else {
    notice('Open this address, and keep it to yourself: it holds the key to your stacks. Ctrl-C stops the console.');
    print(served.url);
  }
  await stopped;
}
