import { type Address, addressText } from '../../api/address.js';
import { type Config, readConfig, type Settings } from '../../api/config.js';
import { startService } from '../../service/service.js';
import { startWorker } from '../../service/worker.js';
import type { CommonFlags } from '../options.js';
import { printJson } from '../output.js';
import { untilStopped } from '../until-stopped.js';

interface ServeFlags extends CommonFlags {
  readonly listen?: Address;
  readonly auth?: Config['auth'];
  readonly publicUrl?: string;
  readonly cfnListen?: Address;
  readonly guests?: Config['guests'];
  readonly config?: string;
  readonly db?: string;
  readonly worker?: boolean;
}

/** The flags that are given win over the file. */
async function settingsOf({ config, cloud, state, plugins, db }: ServeFlags, more: Settings = {}): Promise<Settings> {
  const given = Object.entries({ cloud, state, plugins, db, ...more }).filter(([, value]) => value !== undefined);
  return { ...(config && (await readConfig(config))), ...Object.fromEntries(given) };
}

export async function serve(flags: ServeFlags): Promise<void> {
  const { listen, auth, publicUrl, cfnListen, guests } = flags;
  const settings = await settingsOf(flags, {
    listen: listen && addressText(listen),
    auth,
    public_url: publicUrl,
    cfn_listen: cfnListen && addressText(cfnListen),
    guests,
    worker: flags.worker ? undefined : false,
  });
  await using service = await startService(settings);
  const stopped = untilStopped();
  if (flags.json) printJson({ url: service.url, cfn_url: service.cfnUrl });
  await stopped;
}

export async function worker(flags: ServeFlags): Promise<void> {
  await using running = await startWorker(await settingsOf(flags), { healthAt: flags.listen });
  const stopped = untilStopped();
  if (flags.json) printJson({ url: running.url });
  await stopped;
}
