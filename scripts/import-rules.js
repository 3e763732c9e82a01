// The allow-list of imports between folders. It writes the linter's rules to .biome/imports.json; --check only compares.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

/** What each folder of src/ may import. The doors (api, cli, console, lsp, testing) have neither the engine nor the store. */
const FOLDERS = {
  template: '',
  openstack: '',
  sandbox: '',
  guest: '',
  plugin: 'openstack template',
  resources: 'plugin',
  'object-store': 'openstack',
  store: 'object-store openstack plugin',
  engine: 'plugin store template',
  dsl: 'plugin template',
  tosca: 'template',
  terraform: '',
  loader: 'engine template',
  cluster: 'engine store',
  webhooks: 'engine plugin store',
  'plugin-host': 'engine plugin template',
  'heat-client': 'engine openstack template',
  clouds: 'engine openstack plugin sandbox store template',
  registry: 'engine loader plugin resources store template webhooks',
  app: 'clouds engine loader openstack plugin registry resources store template',
  authoring: 'app dsl engine loader plugin registry template tosca',
  runtime: 'app authoring clouds engine loader openstack plugin plugin-host registry store template webhooks',
  api: 'app clouds loader openstack plugin registry runtime template',
  service: 'api app clouds cluster engine plugin plugin-host runtime store',
  lsp: 'app loader registry template',
  console: 'api app loader registry template',
  testing: 'app authoring clouds dsl loader openstack plugin runtime sandbox template',
  cli: 'api app authoring clouds dsl heat-client loader lsp openstack plugin plugin-host registry runtime sandbox service template terraform testing',
};

/** The rooms of a folder, from the bottom up. Each may import those before it, and the folder's own top files. */
const ROOMS = {
  engine: 'model types evaluate plan run apply ownership guests requests transfer',
  template: 'values diagnostics work syntax constraints yaql functions expressions schema read',
};

/** Only the store may speak SQL. The sandbox keeps a database of its own. */
const SQL = { group: ['kysely', 'pg', '@photostructure/sqlite'], message: 'SQL belongs in store/.' };

const words = (text) => text.split(' ').filter(Boolean);
const source = new URL('../src/', import.meta.url);
const foldersIn = (path) =>
  readdirSync(new URL(path, source), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? entry.name : [],
  );

/** The rule for the files `depth` folders below `folder`. `up` is their way to the folder itself. */
function rule(folder, includes, depth, laterRooms = []) {
  const up = '../'.repeat(depth);
  const allowed = words(FOLDERS[folder]);
  const patterns = [
    {
      group: [`${up}../*/**`, ...allowed.map((name) => `!${up}../${name}/**`)],
      message: `${folder}/ may import ${allowed.join(', ') || 'no other folder'}. See scripts/import-rules.js.`,
    },
    ...(laterRooms.length > 0
      ? [
          {
            group: [`${up}{${laterRooms},index.js}/**`, `${up}index.js`],
            message: 'A room may import only the rooms before it.',
          },
        ]
      : []),
    ...(folder === 'store' || folder === 'sandbox' ? [] : [SQL]),
  ];
  return {
    includes: [includes],
    linter: { rules: { style: { noRestrictedImports: { level: 'error', options: { patterns } } } } },
  };
}

/** Imports are relative, so each depth of a folder needs a rule of its own. */
function depthOf(path) {
  return Math.max(0, ...foldersIn(path).map((name) => 1 + depthOf(`${path}${name}/`)));
}

function* rulesOf(folder) {
  if (!Object.hasOwn(FOLDERS, folder)) throw new Error(`src/${folder} is not in the allow-list.`);
  const rooms = words(ROOMS[folder] ?? '');
  for (let depth = 0; depth <= depthOf(`${folder}/`); depth++)
    yield rule(folder, `src/${folder}/${'*/'.repeat(depth)}*`, depth);
  for (const room of rooms.length > 0 ? foldersIn(`${folder}/`) : []) {
    if (!rooms.includes(room)) throw new Error(`src/${folder}/${room} is not in the order of rooms.`);
    const later = rooms.slice(rooms.indexOf(room) + 1);
    for (let depth = 0; depth <= depthOf(`${folder}/${room}/`); depth++)
      yield rule(folder, `src/${folder}/${room}/${'*/'.repeat(depth)}*`, depth + 1, later);
  }
}

const overrides = foldersIn('./').flatMap((folder) => [...rulesOf(folder)]);
const text = `{"overrides": [\n${overrides.map((each) => JSON.stringify(each)).join(',\n')}\n]}\n`;
const file = new URL('../.biome/imports.json', import.meta.url);
if (!process.argv.includes('--check')) writeFileSync(file, text);
else if (readFileSync(file, 'utf8') !== text) throw new Error('Run "node scripts/import-rules.js".');
