// The service's settings: one YAML file, with flags on top.

import { readFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import yaml from 'js-yaml';
import { MAX_RESOURCES, MAX_VALUE_BYTES, ROLES } from '../app/index.js';
import type { ObjectOf, Static } from '../app/schema.js';
import { exactly, flag, listOf, oneOf, refined, type Schema, TEXTS, text, typed, whole } from '../app/schema.js';
import { limits } from '../template/index.js';
import { flawOf } from './validation.js';

export type Config = Static<typeof SCHEMA>;
export type NamedToken = Config['tokens'][number];

/** What a file or a program gives. The rest has defaults. */
export type Settings = {
  readonly [K in keyof Config]?: Config[K] extends readonly unknown[] ? Config[K] : Partial<Config[K]>;
};

const URL_TEXT = refined(text(), { pattern: '^https?://[^/?#@\\s]+(/[^?#\\s]*)?$' });

type Defaulted<S> = S & { readonly default: unknown };
type NamesWithDefaults<Members> = {
  [Name in keyof Members]: Members[Name] extends Defaulted<unknown> ? Name : never;
}[keyof Members];
type Filled<Members extends Record<string, Schema>> = ObjectOf<Members, NamesWithDefaults<Members>>;

const orElse = <S extends Schema>(schema: S, fallback: unknown): Defaulted<S> => ({ ...schema, default: fallback });

/** Checking fills the defaults in, so the members that have one are always there. */
const filled = <Members extends Record<string, Schema>>(members: Members): Filled<Members> =>
  exactly(members) as unknown as Filled<Members>;

const section = <Members extends Record<string, Schema>>(members: Members): Defaulted<Filled<Members>> =>
  orElse(filled(members), {});
const names = (...fallback: string[]): Defaulted<typeof TEXTS> => orElse(TEXTS, fallback);

/** Null keeps them for ever. */
const DAYS = typed<number | null>({ type: ['number', 'null'], minimum: 0 });

const SCHEMA = filled({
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
        { name: text(), token: refined(text(), { minLength: 16 }), role: orElse(oneOf(...ROLES), 'member') },
        'name',
        'token',
        'role',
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
    resource_bytes: orElse(whole(1024, MAX_VALUE_BYTES), 4_000_000),
    operations_per_project: orElse(whole(1), 1000),
    requests_per_second: orElse(whole(1), 2000),
  }),
  fetch: section({ allow: orElse(listOf(URL_TEXT), []), seconds: orElse(whole(1, 600), 20) }),
  webhooks: section({ allow: orElse(listOf(URL_TEXT), []) }),
  purge: section({ deleted_stack_days: orElse(DAYS, 30), event_days: orElse(DAYS, 180) }),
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
