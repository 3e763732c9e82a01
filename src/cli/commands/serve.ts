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
  readonly cfnListen?: Address;
  readonly guests?: Config['guests'];
  readonly config?: string;
}

export async function serve(flags: ServeFlags): Promise<void> {
  const { listen, auth, cloud, state, plugins, publicUrl, cfnListen, guests } = flags;
  const fromFlags = {
    listen: listen && addressText(listen),
    auth,
    cloud,
    state,
    plugins,
    public_url: publicUrl,
    cfn_listen: cfnListen && addressText(cfnListen),
    guests,
  };
  await using service = await startService({
    ...(flags.config && (await readConfig(flags.config))),
    ...Object.fromEntries(Object.entries(fromFlags).filter(([, value]) => value !== undefined)),
  });
  const stopped = untilStopped();
  if (flags.json) printJson({ url: service.url, cfn_url: service.cfnUrl });
  await stopped;
}
