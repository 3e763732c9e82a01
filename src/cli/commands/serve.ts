import { noAuthentication } from '../../api/auth.js';
import { buildServer } from '../../api/server.js';
import { Runtime } from '../../runtime/index.js';
import { loadPlugins } from '../../runtime/plugins.js';
import type { Address, CommonFlags } from '../options.js';
import { notice } from '../output.js';
import { untilStopped } from '../until-stopped.js';

const TAKEOVER_MS = 2000;

export async function serve(
  flags: CommonFlags & { listen?: Address; auth?: string; publicUrl?: string },
): Promise<void> {
  const { listen = { host: '127.0.0.1', port: 8004 }, publicUrl } = flags;
  if (flags.auth !== 'none') throw new Error('Give --auth none.');
  if (!/^(localhost|127(\.\d+){3}|::1)$/.test(listen.host)) throw new Error('--auth none listens on loopback only.');
  const onError = (error: unknown): void => notice(`error: ${(error as Error).stack}`);
  await using runtime = await Runtime.open({ state: flags.state, plugins: await loadPlugins(flags.plugins), onError });
  const credential = runtime.clouds.configured(flags.cloud) ?? { kind: 'sandbox' };
  if (credential.kind === 'sandbox') notice('Using the sandbox, a simulated cloud.');
  await runtime.clouds.caller(credential);

  const fetchText = (): Promise<string> => Promise.reject(new Error('This service fetches no URL.'));
  const service = { runtime, hiddenTags: ['data-processing-cluster'], maxStacksPerProject: undefined, fetchText };
  const server = buildServer({
    service,
    authenticate: noAuthentication(runtime, credential),
    publicUrl,
    maxBodyBytes: 64 * 2 ** 20,
  });
  const stopped = untilStopped();
  notice(`Listening on ${await server.listen(listen)}`);
  const takeover = setInterval(() => runtime.engine.host.resumeUnattended().catch(onError), TAKEOVER_MS);
  await stopped;
  clearInterval(takeover);
  await server.close();
}
