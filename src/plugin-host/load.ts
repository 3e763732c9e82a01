// Loads an operator's plugins.

import { readdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { messageOf } from '../engine/index.js';
import type { Extension, Finder, Plugin, Policy, ResourceType } from '../plugin/index.js';
import * as builtin from '../plugin/index.js';
import * as contract from '../plugin/public.js';
import type { TimeLimits } from './time-limits.js';
import { TIME_LIMITS, withTimeLimits } from './time-limits.js';

const MODULE = /^[^._].*(?<!\.(d|test))\.[cm]?[jt]s$/;
const PLUGIN_PARTS = ['types', 'extensions', 'finders', 'quotas', 'policies', 'importers', 'counterparts'];

const notInContract = (what: string): Error =>
  new Error(`${what} is not in version ${contract.CONTRACT_VERSION} of the plugin contract. See CHANGELOG.md.`);

/** `convect/plugin` as plugins get it. A name that only built-in types have is an error, not `undefined`. */
const contractModule = { ...contract };
for (const name of Object.keys(builtin).filter((each) => !Object.hasOwn(contract, each))) {
  Object.defineProperty(contractModule, name, {
    get() {
      throw notInContract(`"${name}"`);
    },
  });
}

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

function checkContract(version: number, plugins: readonly Plugin[]): void {
  const own = contract.CONTRACT_VERSION;
  if (version !== own) {
    const next = version > own ? 'Upgrade Convect.' : 'CHANGELOG.md says how to upgrade the plugin.';
    throw new Error(`It is written for version ${version} of the contract, and this is ${own}. ${next}`);
  }
  for (const type of plugins.flatMap(({ types = [] }) => types)) {
    const internal = Object.keys(type).find((name) => builtin.rulesOfMember(name).isInternal);
    if (internal) throw notInContract(`The member "${internal}" of ${type.type}`);
  }
}

/** `origin` is a path, or the name of a package that is installed beside Convect. */
async function load(origin: string, limits: TimeLimits): Promise<Plugin[]> {
  const { createJiti } = await import('jiti');
  // Plugins must share this copy of the contract, whose symbols and classes the engine compares.
  const jiti = createJiti(import.meta.url, { virtualModules: { 'convect/plugin': contractModule }, fsCache: false });
  try {
    const module = await jiti.import<{ default?: unknown; contract?: number }>(origin);
    const plugins = [module.default].flat().map(asPlugin);
    checkContract(module.contract ?? contract.CONTRACT_VERSION, plugins);
    return plugins.map((plugin) => withTimeLimits(plugin, origin, limits));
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
  { packages = [], limits }: { packages?: readonly string[]; limits?: Partial<TimeLimits> } = {},
): Promise<Plugin[]> {
  const origins = [...packages, ...(await Promise.all(folders.map(modulesIn))).flat()];
  const plugins: Plugin[] = [];
  for (const origin of origins) plugins.push(...(await load(origin, { ...TIME_LIMITS, ...limits })));
  return plugins;
}
