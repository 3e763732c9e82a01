// OS_* variables, alone or beside a named cloud.
import { CloudConfigError, type Environment, identityRoot, SECRET_SETTINGS } from '../config.js';
import { type Layer, only, settingNamed } from './layer.js';

const NOT_SETTINGS = /^OS_(CLOUD|CLOUD_NAME|CLIENT_(CONFIG|SECURE)_FILE)$/;
/** Beside a named cloud the `openstack` command reads no others. So no variable turns a certificate's check off. */
const FILLS_IN = /^(auth\..*|auth_type|interface|cacert|cert|key)$/;

const inAuth = (...names: string[]): string[] => names.map((name) => `auth.${name}`);
const APPLICATION_CREDENTIAL = ['application_credential_id', 'application_credential_name'];

/** Each list holds the ways of saying one thing about who logs in, or where. */
const WHO_AND_WHERE = [
  inAuth('auth_url'),
  ['auth_type'],
  ['interface'],
  inAuth('username', 'user_id', 'token', 'access_token', ...APPLICATION_CREDENTIAL),
  inAuth('project_id', 'project_name', 'system_scope', 'trust_id', ...APPLICATION_CREDENTIAL),
  inAuth('trust_id'),
  inAuth('user_domain_id', 'user_domain_name'),
  inAuth('project_domain_id', 'project_domain_name'),
  inAuth('domain_id', 'domain_name'),
  inAuth('identity_provider'),
  inAuth('client_id'),
];

export function variablesOf(env: Environment): Layer {
  const names = new Map(
    Object.keys(env)
      .filter((name) => name.startsWith('OS_') && !NOT_SETTINGS.test(name) && env[name])
      // OS_PROJECT_NAME wins over the older OS_TENANT_NAME, and OS_INTERFACE over OS_ENDPOINT_TYPE.
      .sort((left, right) => Number(/TENANT|ENDPOINT_TYPE/.test(right)) - Number(/TENANT|ENDPOINT_TYPE/.test(left)))
      .map((name) => [settingNamed(name.slice(3).toLowerCase()), name]),
  );
  return {
    values: new Map([...names].map(([setting, name]) => [setting, env[name]])),
    sourceOf: (setting) => String(names.get(setting)),
  };
}

/** A value, without the differences that mean nothing. */
function meaningOf({ values }: Layer, setting: string): string {
  const value = String(values.get(setting));
  if (setting === 'auth.auth_url') return identityRoot(value);
  return setting === 'auth_type'
    ? value.replace(/^v3/, '')
    : setting === 'interface'
      ? value.replace(/URL$/, '')
      : value;
}

/** The setting of the variables, and that of the entry, which cannot both hold. */
function contradiction(ways: string[], variables: Layer, entry: Layer): [string, string] | undefined {
  const [given, own] = [variables, entry].map(({ values }) => ways.filter((way) => values.has(way))) as [
    string[],
    string[],
  ];
  if (given[0] === undefined || own[0] === undefined) return undefined;
  const shared = given.filter((way) => own.includes(way));
  const differing = shared.find((way) => meaningOf(variables, way) !== meaningOf(entry, way));
  if (differing) return [differing, differing];
  // A name and an id cannot be compared, but for the domain that every cloud has.
  const isDefaultDomain = (layer: Layer, way: string): boolean =>
    /domain/.test(way) && /^default$/i.test(meaningOf(layer, way));
  const agree = shared.length > 0 || (isDefaultDomain(variables, given[0]) && isDefaultDomain(entry, own[0]));
  return agree ? undefined : [given[0], own[0]];
}

/** What the variables add to a named cloud. Throws if they say that it is someone else's, or elsewhere. */
export function fillingIn(cloud: string, entry: Layer, variables: Layer): Layer {
  const shown = ({ values }: Layer, setting: string): string =>
    SECRET_SETTINGS.includes(setting.replace('auth.', '')) ? '' : ` "${values.get(setting)}"`;
  const conflicts = WHO_AND_WHERE.map((ways) => contradiction(ways, variables, entry)).filter(
    (each) => each !== undefined,
  );
  if (conflicts.length === 0) return only(variables, (setting) => FILLS_IN.test(setting));
  const sentences = conflicts.map(
    ([given, own]) =>
      `${variables.sourceOf(given)}${shown(variables, given)} conflicts with ${own}${shown(entry, own)} in ${entry.sourceOf(own)}.`,
  );
  const names = new Set(conflicts.map(([given]) => variables.sourceOf(given)));
  throw new CloudConfigError(
    `The environment and the cloud "${cloud}" disagree. ${[...new Set(sentences)].join(' ')}`,
    `Unset ${[...names].join(', ')} to use the cloud, or name no cloud to use the variables.`,
  );
}
