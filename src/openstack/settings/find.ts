// Puts a cloud's settings together from files and variables.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { closest } from 'fastest-levenshtein';
import { type CloudConfig, CloudConfigError, type Environment } from '../config.js';
import { locate, readEntries } from './files.js';
import { isSettings, type Layer, layerOf, merge, only, type Settings } from './layer.js';
import { fillingIn, variablesOf } from './variables.js';
import { VENDORS } from './vendors.js';

export interface CloudChoice {
  /** By default the cloud that OS_CLOUD names, else the one that OS_* describe. */
  readonly name?: string;
  readonly env: Environment;
  /** It wins over the files and the variables. */
  readonly region?: string;
}

export interface CloudSettings {
  readonly config: CloudConfig;
  /** As they were given, each with its source. */
  readonly given: Layer;
}

const YES = /^(true|yes|on|1)$/i;
const NO = /^(false|no|off|0)$/i;

function profileOf(entry: Layer, env: Environment): Layer {
  const name = entry.values.get('profile')?.toString();
  if (name === undefined) return merge();
  const file = locate('clouds-public', env);
  const own = readEntries(file, 'public-clouds').get(name);
  if (own !== undefined) return layerOf(own, String(file));
  if (VENDORS.has(name) || entry.values.has('auth.auth_url')) return layerOf(VENDORS.get(name), `the profile ${name}`);
  throw new CloudConfigError(
    `No clouds-public.yaml has the profile "${name}", and it is not built in.`,
    'Add the profile there, or give the cloud its own auth_url.',
  );
}

/** Adds the region, the values that the entry has for it, and its name where the address needs it. */
function inRegion(settings: Layer, named: Layer): { layer: Layer; isDefault: boolean } {
  const listed = settings.values.get('regions');
  const regions: Settings[] = (Array.isArray(listed) ? listed : []).map((each) =>
    isSettings(each) ? each : { name: each },
  );
  const first = layerOf({ region_name: regions[0]?.name }, settings.sourceOf('regions'));
  const chosen = only(merge(first, settings, named), (setting) => setting === 'region_name');
  const region = chosen.values.get('region_name');
  const values = regions.find((each) => each.name === region)?.values;
  const all = merge(settings, layerOf(values, settings.sourceOf('regions')), chosen);
  const auth_url = all.values
    .get('auth.auth_url')
    ?.toString()
    .replace('{region_name}', () => String(region));
  return {
    layer: merge(all, layerOf({ auth_url }, all.sourceOf('auth.auth_url'))),
    isDefault: region !== undefined && !merge(settings, named).values.has('region_name'),
  };
}

function flagOf({ values, sourceOf }: Layer, setting: string, fallback: boolean): boolean {
  const value = String(values.get(setting) ?? fallback);
  if (YES.test(value) || NO.test(value)) return YES.test(value);
  throw new CloudConfigError(`${setting} is "${value}" in ${sourceOf(setting)}.`, 'Set it to true or false.');
}

/** Expands `~`, and finds `cacert` in the other places where the `openstack` command takes an authority from. */
function withCertificates(settings: Layer, env: Environment): Layer {
  const pathOf = (setting: string): string | undefined =>
    settings.values
      .get(setting)
      ?.toString()
      .replace(/^~(?=\/|$)/, () => env.HOME ?? homedir());
  const verify = pathOf('verify') ?? 'true';
  const isPath = !YES.test(verify) && !NO.test(verify);
  if (isPath && !existsSync(verify)) {
    throw new CloudConfigError(
      `verify is "${verify}" in ${settings.sourceOf('verify')}, and there is no such file.`,
      "Set it to true, false, or the path of an authority's certificate.",
    );
  }
  return merge(
    ...['CURL_CA_BUNDLE', 'REQUESTS_CA_BUNDLE'].map((name) => layerOf({ cacert: env[name] }, name)),
    settings,
    layerOf(isPath && { cacert: verify, verify: true }, settings.sourceOf('verify')),
    ...['cacert', 'cert', 'key'].map((name) => layerOf({ [name]: pathOf(name) }, settings.sourceOf(name))),
  );
}

function finish(name: string, { layer, isDefault }: ReturnType<typeof inRegion>, env: Environment): CloudSettings {
  const given = only(withCertificates(layer, env), (setting) => setting !== 'regions');
  const all = [...given.values];
  const auth = Object.fromEntries(
    all.flatMap(([key, value]) => (key.startsWith('auth.') ? [[key.slice(5), String(value)]] : [])),
  );
  if (!auth.auth_url)
    throw new CloudConfigError(`The cloud "${name}" has no auth_url.`, 'Set auth.auth_url, or OS_AUTH_URL.');
  const rest = all.filter(([key]) => !/^(auth\..*|insecure|api_timeout|keep_token|profile)$/.test(key));
  const timeout = Number(given.values.get('api_timeout'));
  const isInsecure = flagOf(given, 'insecure', false);
  const config: CloudConfig = {
    ...Object.fromEntries(rest),
    ...(timeout > 0 && { api_timeout: timeout }),
    ...(isDefault && { isRegionDefault: true }),
    ...(!flagOf(given, 'keep_token', true) && { keep_token: false }),
    name,
    auth,
    verify: flagOf(given, 'verify', true) && !isInsecure,
  };
  return { config, given };
}

function readClouds(env: Environment): { file: string | undefined; entries: Map<string, unknown> }[] {
  const files = [locate('clouds', env, env.OS_CLIENT_CONFIG_FILE), locate('secure', env, env.OS_CLIENT_SECURE_FILE)];
  return files.map((file) => ({ file, entries: readEntries(file, 'clouds') }));
}

/** Whether clouds.yaml or secure.yaml has an entry of this name. */
export const hasCloudEntry = (name: string, env: Environment): boolean =>
  readClouds(env).some(({ entries }) => entries.has(name));

function entryOf(name: string, env: Environment): Layer {
  const files = readClouds(env);
  const names = [...new Set(files.flatMap(({ entries }) => [...entries.keys()]))];
  if (names.includes(name)) return merge(...files.map(({ file, entries }) => layerOf(entries.get(name), String(file))));
  const file = files[0]?.file;
  throw new CloudConfigError(
    file ? `${file} has no cloud called "${name}".` : `There is no clouds.yaml to define the cloud "${name}".`,
    names.length > 0
      ? `Did you mean "${closest(name, names)}"?`
      : 'Put clouds.yaml in ~/.config/openstack, or name it in OS_CLIENT_CONFIG_FILE.',
  );
}

export function findCloudSettings({ name, env, region }: CloudChoice): CloudSettings | undefined {
  const variables = variablesOf(env);
  const variablesName = env.OS_CLOUD_NAME || 'envvars';
  const wanted = name || env.OS_CLOUD;
  const namedRegion = merge(
    only(variables, (setting) => setting === 'region_name'),
    layerOf({ region_name: region }, 'the stack'),
  );
  const hasVariables = [...variables.values.keys()].some((setting) => setting.startsWith('auth.'));
  if (!wanted || (wanted === variablesName && hasVariables))
    return hasVariables ? finish(variablesName, inRegion(variables, namedRegion), env) : undefined;
  const entry = entryOf(wanted, env);
  const { layer, isDefault } = inRegion(merge(profileOf(entry, env), entry), namedRegion);
  return finish(wanted, { layer: merge(fillingIn(wanted, layer, variables), layer), isDefault }, env);
}

export const findCloudConfig = (choice: CloudChoice): CloudConfig | undefined => findCloudSettings(choice)?.config;
