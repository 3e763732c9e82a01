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

const about = <S extends Schema>(description: string, schema: S): S => refined(schema, { description });

/** docs/configuration.md is written from this. */
export const SCHEMA = filled({
  listen: about('The address to listen on', orElse(text(), '127.0.0.1:8004')),
  public_url: about('The address in links and redirects. By default it comes from each request', URL_TEXT),
  cfn_listen: text('A second address, for guests and the CloudFormation API'),
  guest_url: about('The address that guests are given. By default `public_url`, else where it listens', URL_TEXT),
  guests: about('With `manual`, the sandbox does not answer for its servers', oneOf('auto', 'manual')),
  auth: about(
    'How callers are checked. By default `token` if there are tokens, else `keystone` if there is a cloud, else `none`',
    oneOf('keystone', 'token', 'none'),
  ),
  cloud: text("The service's own entry of clouds.yaml. By default `OS_CLOUD` or `OS_*`, else the sandbox"),
  state: text('The state folder. By default `CONVECT_STATE`, else the XDG state folder'),
  db: text('A `postgres://` URL or an SQLite file. By default `CONVECT_DB`, else `convect.db` in the state folder'),
  worker: about("With `false`, it leaves operations to a cluster's workers", orElse(flag(), true)),
  traces_url: about('Where to send traces. By default it comes from `OTEL_EXPORTER_OTLP_ENDPOINT`', URL_TEXT),
  key_file: text('The key that encrypts secrets. By default `convect.key` in the state folder'),
  plugins: about('Folders of plugins', names()),
  plugin_packages: about('npm packages that are plugins', names()),
  environment_dir: text('The folder of the global environment'),
  guest_tools_dir: text('A folder of built guest tools, to serve under `/guest-tools/`'),
  templates: about(
    'Templates to publish for everyone. `file` may be a URL',
    orElse(listOf(exactly({ name: text(), type: text(), file: text(), default: flag() }, 'name', 'type', 'file')), []),
  ),
  hidden_stack_tags: about(
    'Stacks with one of these tags are listed only with `show_hidden`',
    names('data-processing-cluster'),
  ),
  log_level: about('How much to log', orElse(oneOf('debug', 'info', 'warn', 'error', 'silent'), 'info')),
  tls: exactly(
    { cert: text('A PEM file of certificates. With it the service speaks HTTPS'), key: text('A PEM file of its key') },
    'cert',
    'key',
  ),
  trusted_proxies: about('Addresses or CIDRs whose `X-Forwarded-For`, `-Host` and `-Proto` count', names()),
  tokens: about(
    'The callers, for `auth: token`',
    orElse(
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
  ),
  keystone: section({
    auth_url: about("Keystone's address, for a service with no `cloud`", URL_TEXT),
    cache_seconds: about(
      'How long a checked token is trusted, and so how long a revoked one may still read',
      orElse(whole(0, 3600), 60),
    ),
    application_credentials: about('Whether to make one where there can be no trust', orElse(flag(), true)),
    roles: section({
      reader: about("Keystone's roles that may read stacks", names('reader')),
      member: about("Keystone's roles that may also change them", names('member', '_member_')),
      admin: about("Keystone's roles that may also reach other projects", names('admin')),
    }),
  }),
  limits: section({
    body_bytes: about(
      "A request's body. It also limits what a request fetches, and its Swift container",
      orElse(whole(1024, limits.bundleBytes), 12 * 2 ** 20),
    ),
    stacks_per_project: about('Stacks in one project', orElse(whole(1), 10_000)),
    resources_per_stack: about('Resources in a stack, with its nested stacks', orElse(whole(1), MAX_RESOURCES)),
    resource_bytes: about(
      "One resource's properties or metadata. A higher limit lets one project hold up the others for longer",
      orElse(whole(1024, MAX_VALUE_BYTES), 4_000_000),
    ),
    operations_per_project: about(
      "Stacks of one project in progress at once. A cluster's API processes do not see the requests that the others are still reading, so a burst can pass it",
      orElse(whole(1), 1000),
    ),
    requests_per_second: about(
      "For each project in each process, with five seconds' worth at once. More get 429. Guests are not counted",
      orElse(whole(1), 2000),
    ),
  }),
  fetch: section({
    allow: about('URLs under which templates may be fetched. Redirects are checked too', orElse(listOf(URL_TEXT), [])),
    seconds: about('The time for all that one request fetches', orElse(whole(1, 600), 20)),
  }),
  webhooks: section({ allow: about('URLs under which notices may be delivered', orElse(listOf(URL_TEXT), [])) }),
  purge: section({
    deleted_stack_days: about(
      'How long a deleted stack is kept, with its files, history, snapshots and events. `null` is for ever',
      orElse(DAYS, 30),
    ),
    event_days: about('How long an event is kept. `null` is for ever', orElse(DAYS, 180)),
  }),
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
