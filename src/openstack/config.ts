// Finds a cloud's settings where the `openstack` command does.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { closest } from 'fastest-levenshtein';
import yaml from 'js-yaml';

/** An entry of clouds.yaml, with its name. */
export interface CloudConfig {
  /** What Keystone has said of `auth.token`, for a token that may not ask about itself. */
  readonly tokenDocument?: object;
  readonly name: string;
  readonly auth: Readonly<Record<string, string | undefined>>;
  readonly auth_type?: string;
  readonly region_name?: string;
  readonly interface?: string;
  readonly cacert?: string;
  /** In place of `cacert`: the certificate's text. */
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
  readonly verify?: boolean;
  /** What to tell the user if the login is refused. */
  readonly advice?: string;
  /** What Keystone said when it issued `auth.token`, for a token that may not ask about itself. */
  readonly issued?: object;
  /** In seconds. */
  readonly api_timeout?: number;
  /** Settings of one service, such as `compute_endpoint_override` or `network_interface`. */
  readonly [setting: string]: unknown;
}

export class CloudConfigError extends Error {
  constructor(
    message: string,
    readonly suggestion?: string,
  ) {
    super(message);
  }
}

export type Environment = Readonly<Record<string, string | undefined>>;
type Settings = Record<string, unknown>;

/** These may stand beside `auth` as well as in it. */
const AUTH_SETTING =
  /^(auth_url|username|user_id|password|token|trust_id|(project|tenant)_(id|name)|((user|project)_)?domain_(id|name)|default_domain(_id|_name)?|application_credential_(id|name|secret))$/;
const OLD_NAMES = new Map([
  ['tenant_id', 'project_id'],
  ['tenant_name', 'project_name'],
  ['auth_token', 'token'],
  ['endpoint_type', 'interface'],
  ['cloud', 'profile'],
]);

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

const isSettings = (value: unknown): value is Settings =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const isTrue = (value: unknown): boolean => /^(true|yes|on|1)$/i.test(String(value));

function locate(stem: string, env: Environment, override?: string): string | undefined {
  if (override && !existsSync(override)) throw new CloudConfigError(`The cloud settings ${override} do not exist.`);
  const home = join(env.HOME ?? homedir(), '.config');
  const shared = [env.XDG_CONFIG_HOME ?? home, home, ...(env.XDG_CONFIG_DIRS ?? '/etc/xdg').split(':'), '/etc'];
  const folders = [process.cwd(), ...shared.map((folder) => join(folder, 'openstack'))];
  const files = folders.flatMap((folder) => ['yaml', 'yml', 'json'].map((type) => join(folder, `${stem}.${type}`)));
  return override || files.find((file) => existsSync(file));
}

function readEntries(file: string | undefined, section: string): Map<string, unknown> {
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

/** One spelling for each setting, with all that belongs in `auth` there. */
function normalize(entry: unknown): Settings & { auth: Settings } {
  const renamed = (settings: unknown): [string, unknown][] =>
    Object.entries(isSettings(settings) ? settings : {})
      .filter(([, value]) => value !== null && value !== '')
      .map(([key, value]) => [key.replaceAll('-', '_'), value] as const)
      .map(([key, value]) => [OLD_NAMES.get(key) ?? key, value]);
  const all = renamed(entry);
  const auth = [...all.filter(([key]) => AUTH_SETTING.test(key)), ...renamed(isSettings(entry) && entry.auth)];
  return { ...Object.fromEntries(all.filter(([key]) => !AUTH_SETTING.test(key))), auth: Object.fromEntries(auth) };
}

function merge(...entries: unknown[]): Settings & { auth: Settings } {
  const layers = entries.map(normalize);
  return Object.assign({}, ...layers, { auth: Object.assign({}, ...layers.map((layer) => layer.auth)) });
}

function fromVariables(env: Environment): Settings & { auth: Settings } {
  const variables = Object.entries(env).filter(([key]) => /^OS_(?!CLOUD$|CLOUD_NAME$|CLIENT_)/.test(key));
  return normalize(Object.fromEntries(variables.map(([key, value]) => [key.slice(3).toLowerCase(), value ?? null])));
}

function profileOf(entry: Settings, env: Environment): unknown {
  if (entry.profile === undefined) return undefined;
  const profile = readEntries(locate('clouds-public', env), 'public-clouds').get(String(entry.profile));
  if (profile === undefined && !normalize(entry).auth.auth_url) {
    throw new CloudConfigError(
      `No clouds-public.yaml has the profile "${entry.profile}".`,
      'Add the profile there, or give the cloud its own auth_url.',
    );
  }
  return profile;
}

function finish(name: string, settings: Settings & { auth: Settings }): CloudConfig {
  const regions: Settings[] = (Array.isArray(settings.regions) ? settings.regions : []).map((region) =>
    isSettings(region) ? region : { name: region },
  );
  const region = settings.region_name ?? regions[0]?.name;
  const all = merge(settings, regions.find((each) => each.name === region)?.values, { region_name: region ?? null });
  if (!all.auth.auth_url) {
    throw new CloudConfigError(`The cloud "${name}" has no auth_url.`, 'Set auth.auth_url, or OS_AUTH_URL.');
  }
  const auth = Object.fromEntries(Object.entries(all.auth).map(([key, value]) => [key, String(value)]));
  auth.auth_url = String(auth.auth_url).replace('{region_name}', () => String(region));
  const { insecure, verify = true, api_timeout, regions: _regions, profile: _profile, ...rest } = all;
  const timeout = Number(api_timeout) > 0 ? { api_timeout: Number(api_timeout) } : {};
  return { ...rest, ...timeout, name, auth, verify: isTrue(verify) && !isTrue(insecure) };
}

/** The cloud called `name`, else the one that OS_CLOUD names, else the one that OS_* describe, if any. */
export function findCloudConfig({ name, env }: { name?: string; env: Environment }): CloudConfig | undefined {
  const variables = fromVariables(env);
  const variablesName = env.OS_CLOUD_NAME || 'envvars';
  const wanted = name || env.OS_CLOUD;
  const hasVariables = Object.keys(variables.auth).length > 0;
  if (!wanted || (wanted === variablesName && hasVariables)) {
    return hasVariables ? finish(variablesName, variables) : undefined;
  }
  const file = locate('clouds', env, env.OS_CLIENT_CONFIG_FILE);
  const clouds = readEntries(file, 'clouds');
  const secure = readEntries(locate('secure', env, env.OS_CLIENT_SECURE_FILE), 'clouds');
  const names = [...new Set([...clouds.keys(), ...secure.keys()])];
  if (!names.includes(wanted)) {
    throw new CloudConfigError(
      file ? `${file} has no cloud called "${wanted}".` : `There is no clouds.yaml to define the cloud "${wanted}".`,
      names.length > 0
        ? `Did you mean "${closest(wanted, names)}"?`
        : 'Put clouds.yaml in ~/.config/openstack, or name it in OS_CLIENT_CONFIG_FILE.',
    );
  }
  const entry = merge(clouds.get(wanted), secure.get(wanted));
  // Variables may supply a password that the files leave out, and choose the region. They never change whose cloud it is.
  const password = { password: variables.auth.password ?? null };
  const region = { region_name: variables.region_name ?? null };
  return finish(wanted, merge(password, profileOf(entry, env), entry, region));
}
