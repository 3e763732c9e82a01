// Finds what runs a deployment: an executable that follows the protocol of heat-agents, or else a built-in tool.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent } from '../disk.js';
import { isRecord } from '../fields.js';
import { run } from '../programs.js';
import { type Deployment, type Reply, replyOf } from './deployment.js';
import { TOOLS } from './tools.js';

export type Hook = (deployment: Deployment) => Promise<Reply>;

const HOOK_FOLDERS = [process.env.HEAT_CONFIG_HOOKS, '/usr/libexec/heat-config/hooks', '/var/lib/heat-config/hooks'];

function printedReply(stdout: string): Reply | undefined {
  try {
    const reply: unknown = JSON.parse(stdout);
    return isRecord(reply) ? reply : undefined;
  } catch {
    return undefined;
  }
}

function executableHook(group: string): Hook | undefined {
  const name = group.replace(/[^\w-]/g, '');
  const path = HOOK_FOLDERS.flatMap((folder) => (folder && name ? join(folder, name) : [])).find(existsSync);
  if (!path) return undefined;
  return async ({ document }) => {
    const outcome = await run([path], { input: JSON.stringify(document) });
    const printed = printedReply(outcome.stdout);
    if (printed && outcome.code === 0) return printed;
    return { ...replyOf(outcome), ...printed, deploy_status_code: outcome.code };
  };
}

function builtInHook(group: string): Hook | undefined {
  const tool = TOOLS.get(group);
  if (!tool) return undefined;
  return async (deployment) => {
    // The folders of heat-agents, since configs rely on them.
    const [cwd, outputs] = [`/var/lib/heat-config/heat-config-${group}`, `/run/heat-config/heat-config-${group}`];
    for (const folder of [cwd, outputs]) mkdirSync(folder, { recursive: true, mode: 0o700 });
    const outputsPath = join(outputs, deployment.id);
    const outcome = await tool(deployment, { cwd, outputsPath });
    const values = deployment.outputs.map((name) => [name, readIfPresent(`${outputsPath}.${name}`)]);
    return { ...Object.fromEntries(values), ...replyOf(outcome) };
  };
}

export function hookFor(group: string): Hook | undefined {
  return executableHook(group) ?? builtInHook(group);
}
