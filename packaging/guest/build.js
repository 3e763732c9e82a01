// node packaging/guest/build.js [--out FOLDER] [--node FILE] [gz] [deb] [rpm]
// Builds the guest tools' executable for this machine's architecture, and from it the named forms (default: all).
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { machine, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { parseArgs } from 'node:util';
import { createGzip } from 'node:zlib';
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
const staged = join(work, 'root');
const executable = join(staged, 'usr/bin/convect-guest');

const TOOLS = ['cfn-init', 'cfn-signal', 'cfn-get-metadata', 'cfn-hup', 'convect-agent'];
/** What every cloud image has. */
const STOCK_LIBRARY = /^(linux-vdso|libc|libm|libdl|librt|libpthread|libgcc_s|libstdc\+\+)\.so/;

const run = (program, ...args) => execFileSync(program, args, { cwd: work, encoding: 'utf8', stdio: 'pipe' });

function checkNode() {
  const libraries = [...run('ldd', values.node).matchAll(/^\s*(\S+) =>/gm)].map(([, name]) => name);
  const unusual = libraries.filter((name) => !STOCK_LIBRARY.test(name));
  if (unusual.length > 0)
    throw new Error(
      `${values.node} needs ${unusual.join(', ')}, which guests lack. Give --node a build from nodejs.org.`,
    );
}

async function buildExecutable() {
  fs.cpSync(join(here, 'root'), staged, { recursive: true });
  fs.mkdirSync(join(staged, 'usr/bin'));
  for (const tool of TOOLS) fs.symlinkSync('convect-guest', join(staged, 'usr/bin', tool));
  run('chmod', '-R', 'u=rwX,go=rX', staged);
  await createTar({ file: join(work, 'layout.tar'), cwd: staged, portable: true }, ['usr']);
  await buildSingleExecutable({
    entry: join(project, 'src/guest/main.ts'),
    define: { VERSION: JSON.stringify(version) },
    assets: { 'layout.tar': 'layout.tar' },
    node: values.node,
    work,
    out: executable,
  });
  fs.copyFileSync(executable, join(out, `convect-guest-${machine()}`));
}

const FORMS = {
  gz: () =>
    pipeline(
      fs.createReadStream(executable),
      createGzip(),
      fs.createWriteStream(join(out, `convect-guest-${machine()}.gz`)),
    ),
  deb() {
    const architecture = run('dpkg', '--print-architecture').trim();
    const control = join(staged, 'DEBIAN/control');
    fs.cpSync(join(here, 'debian'), join(staged, 'DEBIAN'), { recursive: true });
    run('chmod', '-R', 'u=rwX,go=rX', join(staged, 'DEBIAN'));
    const text = fs.readFileSync(control, 'utf8');
    fs.writeFileSync(control, text.replace('@VERSION@', version).replace('@ARCHITECTURE@', architecture));
    run('dpkg-deb', '--root-owner-group', '-Zgzip', '-z6', '--build', staged, out);
  },
  rpm() {
    const macros = {
      _topdir: join(work, 'rpm'),
      _dbpath: join(work, 'db'),
      _rpmdir: out,
      staged,
      convect_version: version,
    };
    macros._build_name_fmt = '%%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm';
    const defines = Object.entries(macros).flatMap(([name, value]) => ['--define', `${name} ${value}`]);
    run('rpmbuild', '-bb', ...defines, join(here, 'convect-guest.spec'));
  },
};

try {
  const forms = positionals.length > 0 ? positionals : Object.keys(FORMS);
  const unknown = forms.find((form) => !Object.hasOwn(FORMS, form));
  if (unknown) throw new Error(`${unknown} is none of ${Object.keys(FORMS).join(', ')}.`);
  checkNode();
  fs.mkdirSync(out, { recursive: true });
  await buildExecutable();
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
