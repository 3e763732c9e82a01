import { readdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../engine/index.js';
import type { Plugin, ResourceType } from '../plugin/index.js';

async function loadPlugin(file: string): Promise<Plugin> {
  try {
    const exported: Plugin | ResourceType | undefined = (await import(pathToFileURL(file).href)).default;
    if (typeof exported !== 'object' || exported === null)
      throw new Error('Its default export must be a resource type or a plugin.');
    return 'type' in exported ? { types: [exported] } : exported;
  } catch (error) {
    throw new Error(`The plugin ${file} did not load: ${messageOf(error)}`);
  }
}

/** The JavaScript modules in these folders, in the order of their names. */
export async function loadPlugins(folders: readonly string[] = []): Promise<Plugin[]> {
  const plugins: Plugin[] = [];
  for (const folder of folders) {
    const names = (await readdir(folder)).filter((name) => /\.m?js$/.test(name));
    for (const name of names.sort()) plugins.push(await loadPlugin(resolve(folder, name)));
  }
  return plugins;
}
