// The service's settings: one YAML file, with flags on top.
import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import yaml from 'js-yaml';
import { MAX_RESOURCES } from '../engine/index.js';
import type { ListedTemplate } from '../runtime/templates.js';
import { limits } from '../template/index.js';
import { ROLES, type Role } from './auth/principal.js';
import { exactly, flag, flawOf, listOf, oneOf, orElse, orNull, type Schema, text, whole } from './schema.js';

export interface NamedToken {
  readonly name: string;
  readonly token: string;
  readonly role: Role;
}

export interface Config {
  readonly listen: string;
  readonly public_url?: string;
  readonly cfn_listen?: string;
  readonly guest_url?: string;
  readonly guests?: 'auto' | 'manual';
  readonly auth?: 'keystone' | 'token' | 'none';
  readonly cloud?: string;
  readonly state?: string;
  readonly db?: string;
  readonly worker: boolean;
  readonly warm_up?: boolean;
  readonly traces_url?: string;
  readonly key_file?: string;
  readonly plugins: readonly string[];
  readonly plugin_packages: readonly string[];
  readonly environment_dir?: string;
  readonly guest_tools_dir?: string;
  readonly templates: readonly ListedTemplate[];
  readonly hidden_stack_tags: readonly string[];
  readonly log_level: string;
  readonly tls?: { readonly cert: string; readonly key: string };
  readonly trusted_proxies: readonly string[];
  readonly tokens: readonly NamedToken[];
  readonly keystone: {
    readonly auth_url?: string;
    readonly cache_seconds: number;
    readonly application_credentials: boolean;
    readonly roles: Readonly<Record<Role, readonly string[]>>;
  };
  readonly limits: Readonly<
    Record<
      'body_bytes' | 'stacks_per_project' | 'resources_per_stack' | 'operations_per_project' | 'requests_per_second',
      number
    >
  >;
  readonly fetch: { readonly allow: readonly string[]; readonly seconds: number };
  readonly webhooks: { readonly allow: readonly string[] };
  /** Null keeps them for ever. */
  readonly purge: Readonly<Record<'deleted_stack_days' | 'event_days', number | null>>;
}

/** What a file or a program gives. The rest has defaults. */
export type Settings = {
  readonly [K in keyof Config]?: Config[K] extends readonly unknown[] ? Config[K] : Partial<Config[K]>;
};

const URL_TEXT: Schema = { type: 'string', pattern: '^https?://[^/?#@\\s]+(/[^?#\\s]*)?$' };
const section = (members: Record<string, Schema>): Schema => orElse(exactly(members), {});
const names = (...fallback: string[]): Schema => orElse(listOf(text()), fallback);
const days = (fallback: number): Schema => orElse(orNull({ type: 'number', minimum: 0 }), fallback);

const SCHEMA = exactly({
  listen: orElse(text(), '127.0.0.1:8004'),
  public_url: URL_TEXT,
  cfn_listen: text(),
  guest_url: URL_TEXT,
  guests: oneOf('auto', 'manual'),
  auth: oneOf('keystone', 'token', 'none'),
  cloud: text(),
  state: text(),
  db: text(),
  worker: orElse(flag(), true),
  warm_up: flag(),
  traces_url: URL_TEXT,
  key_file: text(),
  plugins: names(),
  plugin_packages: names(),
  environment_dir: text(),
  guest_tools_dir: text(),
  templates: orElse(
    listOf(exactly({ name: text(), type: text(), file: text(), default: flag() }, 'name', 'type', 'file')),
    [],
  ),
  hidden_stack_tags: names('data-processing-cluster'),
  log_level: orElse(oneOf('debug', 'info', 'warn', 'error', 'silent'), 'info'),
  tls: exactly({ cert: text(), key: text() }, 'cert', 'key'),
  trusted_proxies: names(),
  tokens: orElse(
    listOf(
      exactly(
        { name: text(), token: { ...text(), minLength: 16 }, role: orElse(oneOf(...ROLES), 'member') },
        'name',
        'token',
      ),
    ),
    [],
  ),
  keystone: section({
    auth_url: URL_TEXT,
    cache_seconds: orElse(whole(0, 3600), 60),
    application_credentials: orElse(flag(), true),
    roles: section({ reader: names('reader'), member: names('member', '_member_'), admin: names('admin') }),
  }),
  limits: section({
    body_bytes: orElse(whole(1024, limits.bundleBytes), 12 * 2 ** 20),
    stacks_per_project: orElse(whole(1), 10_000),
    resources_per_stack: orElse(whole(1), MAX_RESOURCES),
    operations_per_project: orElse(whole(1), 1000),
    requests_per_second: orElse(whole(1), 2000),
  }),
  fetch: section({ allow: orElse(listOf(URL_TEXT), []), seconds: orElse(whole(1, 600), 20) }),
  webhooks: section({ allow: orElse(listOf(URL_TEXT), []) }),
  purge: section({ deleted_stack_days: days(30), event_days: days(180) }),
});

/** Checks settings, and fills in the defaults. `origin` is for messages. */
export function configOf(settings: Settings, origin = 'The configuration'): Config {
  const config = structuredClone(settings) as Config;
  const flaw = flawOf(SCHEMA, config, origin);
  if (flaw) throw new Error(flaw);
  const wrong = [
    config.public_url,
    config.guest_url,
    config.traces_url,
    config.keystone.auth_url,
    ...config.fetch.allow,
    ...config.webhooks.allow,
  ].find((url) => url && !URL.canParse(url));
  if (wrong) throw new Error(`${origin}: ${wrong} is not a URL.`);
  return config;
}

/** Paths in the file start from its folder. */
export async function readConfig(file: string): Promise<Config> {
  let settings: unknown;
  try {
    settings = yaml.load(await readFile(file, 'utf8'), { schema: yaml.CORE_SCHEMA }) ?? {};
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw new Error(`Cannot read ${file}: ${(error as Error).message}`);
    // The parser's own message quotes the source, which may hold a token.
    throw new Error(`${file}:${(error.mark?.line ?? 0) + 1} is not valid YAML: ${error.reason}.`);
  }
  const config = configOf(settings as Settings, file);
  const beside = (path: string): string => resolve(dirname(file), path);
  const { state, key_file, environment_dir, plugins, tls } = config;
  return {
    ...config,
    state: state && beside(state),
    db: config.db && (config.db.includes(':') ? config.db : beside(config.db)),
    key_file: key_file && beside(key_file),
    environment_dir: environment_dir && beside(environment_dir),
    guest_tools_dir: config.guest_tools_dir && beside(config.guest_tools_dir),
    plugins: plugins.map(beside),
    templates: config.templates.map((each) => ({
      ...each,
      file: /^https?:/.test(each.file) ? each.file : beside(each.file),
    })),
    tls: tls && { cert: beside(tls.cert), key: beside(tls.key) },
  };
}
