// Where stack commands run: in this process on the state folder, or through a service.
import { localAccess, Runtime, Stacks, Templates } from '../runtime/index.js';
import { loadPlugins } from '../runtime/plugins.js';
import type { StackCommands, TemplateCommands } from '../runtime/remote-methods.js';
import type { CommonFlags } from './options.js';
import { notice } from './output.js';

export interface Backend {
  readonly stacks: StackCommands;
  readonly templates: TemplateCommands;
  /** Absent with `--server`. */
  readonly runtime?: Runtime;
}

export async function withBackend(flags: CommonFlags, work: (backend: Backend) => Promise<void>): Promise<void> {
  if (flags.server) {
    const remote = await (await import('./remote.js')).remoteStacks(flags.server, flags.cloud);
    return work({ stacks: remote, templates: remote });
  }

  const onError = (error: unknown): void => notice(`error: ${(error as Error).message}`);
  await using runtime = await Runtime.open({ state: flags.state, plugins: await loadPlugins(flags.plugins), onError });
  let isTold = false;
  const access = localAccess(runtime, flags.cloud, () => {
    if (!isTold) notice('Using the sandbox, a simulated cloud. For a real one, give --cloud or set OS_CLOUD.');
    isTold = true;
  });
  await work({ stacks: new Stacks(runtime, access), templates: new Templates(runtime, access), runtime });
}
