// Loads an operator's plugins.
import { readdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { messageOf } from '../engine/index.js';
import type { Extension, Finder, Plugin, Policy, ResourceType } from '../plugin/index.js';
import * as contract from '../plugin/index.js';
import { guarded, PATIENCE, type Patience } from './plugin-guard.js';

const MODULE = /^[^._].*(?<!\.(d|test))\.[cm]?[jt]s$/;
const PLUGIN_PARTS = ['types', 'extensions', 'finders', 'quotas', 'policies', 'importers', 'counterparts'];

function asPlugin(exported: unknown): Plugin {
  if (typeof exported === 'object' && exported !== null) {
    if ('type' in exported && 'properties' in exported) return { types: [exported as ResourceType] };
    if ('extends' in exported) return { extensions: [exported as Extension] };
    if ('kind' in exported) return { finders: [exported as Finder] };
    if ('policy' in exported) return { policies: [exported as Policy] };
    if (PLUGIN_PARTS.some((part) => part in exported)) return exported;
  }
  throw new Error('Its default export must be a type, an extension, a constraint, a policy, or a list of these.');
}

/** A path, or the name of a package that is installed beside Convect. */
async function load(origin: string, patience: Patience): Promise<Plugin[]> {
  const { createJiti } = await import('jiti');
  // Plugins must share this copy of the contract, whose symbols and classes the engine compares.
  const jiti = createJiti(import.meta.url, { virtualModules: { 'convect/plugin': contract }, fsCache: false });
  try {
    const module = await jiti.import<{ default?: unknown; contract?: number }>(origin);
    if ((module.contract ?? 1) > contract.CONTRACT_VERSION)
      throw new Error(`It needs version ${module.contract} of the contract, and this is ${contract.CONTRACT_VERSION}.`);
    return [module.default].flat().map((part) => guarded(asPlugin(part), origin, patience));
  } catch (error) {
    throw new Error(`The plugin ${origin} did not load: ${messageOf(error)}`);
  }
}

async function modulesIn(folder: string): Promise<string[]> {
  try {
    const names = (await readdir(folder)).filter((name) => MODULE.test(name));
    return names.sort().map((name) => resolve(folder, name));
  } catch (error) {
    throw new Error(`Cannot read the plugin folder ${folder}: ${messageOf(error)}`);
  }
}

/** The packages, and then the modules in the folders in the order of their names. */
export async function loadPlugins(
  folders: readonly string[] = [],
  { packages = [], patience = PATIENCE }: { packages?: readonly string[]; patience?: Patience } = {},
): Promise<Plugin[]> {
  const origins = [...packages, ...(await Promise.all(folders.map(modulesIn))).flat()];
  const plugins: Plugin[] = [];
  for (const origin of origins) plugins.push(...(await load(origin, patience)));
  return plugins;
}
