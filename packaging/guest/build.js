// node packaging/guest/build.js [--out FOLDER] [--node FILE] [gz] [deb] [rpm] [slim-deb] [slim-rpm]
// Builds the named forms of the guest tools (default: all). The slim ones hold a script for the distribution's Node.js,
// and the others an executable for this machine's architecture.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { machine, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { parseArgs } from 'node:util';
import { createGzip } from 'node:zlib';
import { build } from 'esbuild';
import { create as createTar } from 'tar';
import { buildSingleExecutable } from '../../scripts/single-executable.js';

const here = import.meta.dirname;
const project = join(here, '../..');
const { version } = JSON.parse(fs.readFileSync(join(project, 'package.json'), 'utf8'));
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    out: { type: 'string', default: join(project, 'build/guest') },
    node: { type: 'string', default: process.execPath },
  },
});
const out = resolve(values.out);
const work = fs.mkdtempSync(join(tmpdir(), 'convect-guest-build-'));

const ENTRY = join(project, 'src/guest/main.ts');
const PROGRAM = 'usr/bin/convect-guest';
const TOOLS = ['cfn-init', 'cfn-signal', 'cfn-get-metadata', 'cfn-hup', 'convect-agent'];
const [FULL, SLIM] = ['convect-guest', 'convect-guest-slim'];
/** The first with `Symbol.dispose`. */
const OLDEST_NODE = '18.18';
/** What every cloud image has. */
const STOCK_LIBRARY = /^(linux-vdso|libc|libm|libdl|librt|libpthread|libgcc_s|libstdc\+\+)\.so/;

const run = (program, ...args) => execFileSync(program, args, { cwd: work, encoding: 'utf8', stdio: 'pipe' });
const constants = (embedsNode) => ({ VERSION: JSON.stringify(version), EMBEDS_NODE: String(embedsNode) });

function checkNode() {
  const libraries = [...run('ldd', values.node).matchAll(/^\s*(\S+) =>/gm)].map(([, name]) => name);
  const unusual = libraries.filter((name) => !STOCK_LIBRARY.test(name));
  if (unusual.length > 0)
    throw new Error(
      `${values.node} needs ${unusual.join(', ')}, which guests lack. Give --node a build from nodejs.org.`,
    );
}

async function addExecutable(root) {
  checkNode();
  await createTar({ file: join(work, 'layout.tar'), cwd: root, portable: true }, ['usr']);
  await buildSingleExecutable({
    entry: ENTRY,
    define: constants(true),
    assets: { 'layout.tar': 'layout.tar' },
    node: values.node,
    work,
    out: join(root, PROGRAM),
  });
  fs.copyFileSync(join(root, PROGRAM), join(out, `convect-guest-${machine()}`));
}

async function addScript(root) {
  await build({
    entryPoints: [ENTRY],
    outfile: join(root, PROGRAM),
    define: constants(false),
    banner: { js: '#!/usr/bin/node' },
    bundle: true,
    platform: 'node',
    target: `node${OLDEST_NODE}`,
    logLevel: 'warning',
  });
  fs.chmodSync(join(root, PROGRAM), 0o755);
}

/** Gives a folder with the package's files. */
async function staged(name) {
  const root = join(work, name);
  if (fs.existsSync(root)) return root;
  fs.cpSync(join(here, 'root'), root, { recursive: true });
  fs.mkdirSync(join(root, 'usr/bin'));
  for (const tool of TOOLS) fs.symlinkSync('convect-guest', join(root, 'usr/bin', tool));
  run('chmod', '-R', 'u=rwX,go=rX', root);
  await (name === SLIM ? addScript : addExecutable)(root);
  return root;
}

async function buildGz() {
  await pipeline(
    fs.createReadStream(join(await staged(FULL), PROGRAM)),
    createGzip(),
    fs.createWriteStream(join(out, `convect-guest-${machine()}.gz`)),
  );
}

async function buildDeb(fields) {
  const root = await staged(fields.NAME);
  const control = join(root, 'DEBIAN/control');
  fs.cpSync(join(here, 'debian'), join(root, 'DEBIAN'), { recursive: true });
  run('chmod', '-R', 'u=rwX,go=rX', join(root, 'DEBIAN'));
  const filled = fs
    .readFileSync(control, 'utf8')
    .replace(/@(\w+)@/g, (_, key) => ({ VERSION: version, ...fields })[key]);
  fs.writeFileSync(control, filled);
  run('dpkg-deb', '--root-owner-group', '-Zgzip', '-z6', '--build', root, out);
}

async function buildRpm(given) {
  const macros = {
    _topdir: join(work, 'rpm'),
    _dbpath: join(work, 'db'),
    _rpmdir: out,
    _build_name_fmt: '%%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm',
    staged: await staged(given.package_name),
    convect_version: version,
    ...given,
  };
  const defines = Object.entries(macros).flatMap(([name, value]) => ['--define', `${name} ${value}`]);
  run('rpmbuild', '-bb', ...defines, join(here, 'convect-guest.spec'));
}

const FORMS = {
  gz: buildGz,
  deb: () =>
    buildDeb({
      NAME: FULL,
      OTHER: SLIM,
      ARCHITECTURE: run('dpkg', '--print-architecture').trim(),
      DEPENDS: 'libc6 (>= 2.28), libstdc++6, libgcc-s1 | libgcc1',
    }),
  rpm: () => buildRpm({ package_name: FULL, other_package: SLIM }),
  'slim-deb': () => buildDeb({ NAME: SLIM, OTHER: FULL, ARCHITECTURE: 'all', DEPENDS: `nodejs (>= ${OLDEST_NODE})` }),
  'slim-rpm': () => buildRpm({ package_name: SLIM, other_package: FULL, oldest_node: OLDEST_NODE }),
};

try {
  const forms = positionals.length > 0 ? positionals : Object.keys(FORMS);
  const unknown = forms.find((form) => !Object.hasOwn(FORMS, form));
  if (unknown) throw new Error(`${unknown} is none of ${Object.keys(FORMS).join(', ')}.`);
  fs.mkdirSync(out, { recursive: true });
  for (const form of forms) await FORMS[form]();
  console.log(
    fs
      .readdirSync(out)
      .map((name) => join(out, name))
      .join('\n'),
  );
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  fs.rmSync(work, { recursive: true, force: true });
}
