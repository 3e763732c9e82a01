// Finds and reads clouds.yaml and its companions, where the `openstack` command does.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import yaml from 'js-yaml';
import { CloudConfigError, type Environment } from '../config.js';
import { isSettings } from './layer.js';

/** Keeps scalars as text, since a password such as 0123 is no number. */
const TEXT_SCHEMA = yaml.FAILSAFE_SCHEMA.extend({
  implicit: [
    new yaml.Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (text) => text === '<<' }),
    new yaml.Type('tag:yaml.org,2002:null', {
      kind: 'scalar',
      resolve: (text) => text === 'null' || text === '~',
      construct: () => null,
    }),
  ],
});

export function locate(stem: string, env: Environment, override?: string): string | undefined {
  if (override && !existsSync(override)) throw new CloudConfigError(`The cloud settings ${override} do not exist.`);
  const home = join(env.HOME ?? homedir(), '.config');
  const shared = [env.XDG_CONFIG_HOME ?? home, home, ...(env.XDG_CONFIG_DIRS ?? '/etc/xdg').split(':'), '/etc'];
  const folders = [process.cwd(), ...shared.map((folder) => join(folder, 'openstack'))];
  const files = folders.flatMap((folder) => ['yaml', 'yml', 'json'].map((type) => join(folder, `${stem}.${type}`)));
  return override || files.find((file) => existsSync(file));
}

export function readEntries(file: string | undefined, section: string): Map<string, unknown> {
  if (file === undefined) return new Map();
  let content: unknown;
  try {
    content = yaml.load(readFileSync(file, 'utf8'), { schema: TEXT_SCHEMA, json: true }) ?? {};
  } catch (error) {
    // The parser's own message quotes the source, which may hold a password.
    if (!(error instanceof yaml.YAMLException)) throw new CloudConfigError(`Cannot read ${file}: ${error}`);
    throw new CloudConfigError(
      `${file}:${error.mark.line + 1}:${error.mark.column + 1} is not valid YAML.`,
      'Check the indentation, and quote values that hold punctuation.',
    );
  }
  const entries = isSettings(content) ? (content[section] ?? {}) : undefined;
  if (!isSettings(entries)) throw new CloudConfigError(`${file} must hold a map "${section}" from names to settings.`);
  return new Map(Object.entries(entries));
}
