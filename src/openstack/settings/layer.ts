// Settings from one source, in one spelling.

export type Settings = Record<string, unknown>;

export interface Layer {
  /** Those that belong in `auth` are named `auth.NAME`. */
  readonly values: ReadonlyMap<string, unknown>;
  /** The file or the variable that gave a setting. */
  sourceOf(setting: string): string;
}

/** These may stand beside `auth` as well as in it. */
const AUTH_SETTINGS = [
  /^(auth_url|auth_methods|username|user_id|password|passcode|token|application_credential_(id|name|secret))$/,
  /^(trust_id|system_scope|project_(id|name)|((user|project)_)?domain_(id|name)|default_domain(_id|_name)?)$/,
  /^(identity_provider|protocol|client_(id|secret)|openid_scope|access_token(_type)?|code(_challenge_method)?)$/,
  /^((discovery|access_token|device_authorization)_endpoint|redirect_uri)$/,
];
const OLD_NAMES = new Map([
  ['tenant_id', 'project_id'],
  ['tenant_name', 'project_name'],
  ['auth_token', 'token'],
  ['endpoint_type', 'interface'],
  ['cloud', 'profile'],
]);

export const isSettings = (value: unknown): value is Settings =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function settingNamed(given: string, isInAuth = false): string {
  const spelled = given.replaceAll('-', '_');
  const name = OLD_NAMES.get(spelled) ?? spelled;
  return isInAuth || AUTH_SETTINGS.some((pattern) => pattern.test(name)) ? `auth.${name}` : name;
}

export function layerOf(entry: unknown, source: string): Layer {
  const { auth, ...rest } = isSettings(entry) ? entry : {};
  const named = (settings: unknown, isInAuth: boolean): [string, unknown][] =>
    Object.entries(isSettings(settings) ? settings : {})
      .filter(([, value]) => value !== null && value !== undefined && value !== '')
      .map(([key, value]) => [settingNamed(key, isInAuth), value]);
  return { values: new Map([...named(rest, false), ...named(auth, true)]), sourceOf: () => source };
}

/** Later layers win. */
export function merge(...layers: Layer[]): Layer {
  return {
    values: new Map(layers.flatMap(({ values }) => [...values])),
    sourceOf: (setting) => layers.findLast(({ values }) => values.has(setting))?.sourceOf(setting) ?? 'the default',
  };
}

export function only({ values, sourceOf }: Layer, isWanted: (setting: string) => boolean): Layer {
  return { values: new Map([...values].filter(([setting]) => isWanted(setting))), sourceOf };
}
