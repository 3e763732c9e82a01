import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SANDBOX } from '../../clouds/clouds.js';
import { Runtime } from '../../runtime/index.js';
import { dumpYaml, fromPlain } from '../../template/index.js';
import type { Address, CommonFlags } from '../options.js';
import { notice, print, printJson } from '../output.js';
import { untilStopped } from '../until-stopped.js';

export async function sandbox(flags: CommonFlags & { listen: Address }): Promise<void> {
  await using runtime = await Runtime.open({ state: flags.state });
  const stopped = untilStopped();
  const cloud = await runtime.clouds.sandbox(flags.listen);
  const file = join(runtime.folder, 'sandbox-clouds.yaml');
  const clouds = { [SANDBOX]: cloud.cloudConfig(), [`${SANDBOX}-admin`]: cloud.cloudConfig('admin') };
  writeFileSync(file, dumpYaml(fromPlain({ clouds })));
  notice(`The sandbox, a simulated cloud, is at ${cloud.authUrl}. Stop it with Ctrl-C.`);
  if (flags.json) printJson({ clouds_yaml: file, auth_url: cloud.authUrl });
  else print(`export OS_CLIENT_CONFIG_FILE='${file.replaceAll("'", "'\\''")}' OS_CLOUD=${SANDBOX}`);
  await stopped;
}
