import { type Address, addressText } from '../../api/address.js';
import { type Config, readConfig } from '../../api/config.js';
import { startService } from '../../api/service.js';
import type { CommonFlags } from '../options.js';
import { printJson } from '../output.js';
import { untilStopped } from '../until-stopped.js';

interface ServeFlags extends CommonFlags {
  readonly listen?: Address;
  readonly auth?: Config['auth'];
  readonly publicUrl?: string;
  readonly config?: string;
}

export async function serve(flags: ServeFlags): Promise<void> {
  const { listen, auth, cloud, state, plugins, publicUrl } = flags;
  const fromFlags = { listen: listen && addressText(listen), auth, cloud, state, plugins, public_url: publicUrl };
  await using service = await startService({
    ...(flags.config && (await readConfig(flags.config))),
    ...Object.fromEntries(Object.entries(fromFlags).filter(([, value]) => value !== undefined)),
  });
  const stopped = untilStopped();
  if (flags.json) printJson({ url: service.url });
  await stopped;
}
