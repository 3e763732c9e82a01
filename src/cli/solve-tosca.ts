import { localAccess, runnerFor } from '../app/index.js';
import type { ToscaSource } from '../authoring/tosca/files.js';
import { readPrices } from '../authoring/tosca/offer.js';
import { type SolvedTosca, solveTosca, type ToscaOptions } from '../authoring/tosca/solve.js';
import { connect, findCloudConfig } from '../openstack/index.js';
import type { Cloud } from '../plugin/index.js';
import type { Backend } from './backend.js';
import type { PlanFlags, TemplateFlags } from './options.js';
import { notice } from './output.js';

export type ToscaFlags = TemplateFlags & PlanFlags;

export async function cloudOf({ runtime }: Backend, flags: ToscaFlags, name?: string): Promise<Cloud> {
  if (runtime) {
    const access = localAccess(
      runtime,
      flags.cloud,
      name === undefined
        ? () => notice("Solving for the sandbox's offer. For a real cloud's, give --cloud or set OS_CLOUD.")
        : undefined,
    );
    const stack = name === undefined ? undefined : await runnerFor(runtime, access)('findStack', { id: name, name });
    return (await access.caller(stack)).cloud;
  }
  const config = findCloudConfig({ name: flags.cloud, env: process.env });
  if (!config)
    throw new Error("TOSCA is solved here, from the cloud's flavors and images. With --server, give --cloud too.");
  return connect(config);
}

export async function optionsOf(flags: ToscaFlags, backend: Backend | undefined): Promise<ToscaOptions> {
  return {
    parameters: flags.parameter,
    unset: flags.unset,
    use: flags.use,
    templates: backend?.stacks,
    prices: flags.prices === undefined ? undefined : await readPrices(flags.prices),
    skipQuotas: flags.quotaCheck === false,
  };
}

/** Without a stack's name it gives a draft, for which no cloud is asked. */
export async function solveFor(
  source: ToscaSource,
  flags: ToscaFlags,
  backend?: Backend,
  name?: string,
): Promise<SolvedTosca> {
  const options = await optionsOf(flags, backend);
  if (!backend || name === undefined) return solveTosca(source, options);
  return solveTosca(source, {
    ...options,
    cloud: await cloudOf(backend, flags, name),
    stack: { name, stacks: backend.stacks },
  });
}
