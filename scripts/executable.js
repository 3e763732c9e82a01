// node scripts/executable.js [--out FILE] [--node FILE]
// Builds Convect and Node.js into one file, for this machine's system and architecture. It needs a release build in dist/.
import { hash } from 'node:crypto';
import * as fs from 'node:fs';
import { machine, tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { create } from 'tar';
import { buildSingleExecutable } from './single-executable.js';

/** What libraries ship that nothing reads at run time. */
const UNUSED = new RegExp(
  `^node_modules/.*(\\.(map|d\\.[cm]?ts|c|h|cpp)$|/prebuilds/(?!${process.platform}-${process.arch}))|/node_modules/\\.bin`,
);

const root = join(import.meta.dirname, '..');
const readJson = (name) => JSON.parse(fs.readFileSync(join(root, name), 'utf8'));
const { values } = parseArgs({
  options: {
    out: { type: 'string', default: join(root, `build/convect-${process.platform}-${machine()}`) },
    node: { type: 'string', default: process.execPath },
  },
});
if (!fs.existsSync(join(root, 'dist/types'))) throw new Error('Run `npm run prepare` first.');

const libraries = Object.entries(readJson('package-lock.json').packages)
  .filter(([path, { dev }]) => path.lastIndexOf('node_modules/') === 0 && !dev && fs.existsSync(join(root, path)))
  .map(([path]) => path);
const work = fs.mkdtempSync(join(tmpdir(), 'convect-executable-'));
try {
  // Native code, WebAssembly and users' programs all need real files, so the package rides whole and is unpacked once.
  const archive = join(work, 'package.tgz');
  const own = ['package.json', 'LICENSE', 'bin', 'dist', 'examples', 'templates'];
  create({ file: archive, cwd: root, gzip: true, portable: true, sync: true, filter: (path) => !UNUSED.test(path) }, [
    ...own,
    ...libraries,
  ]);
  const id = `${readJson('package.json').version}-${hash('sha256', fs.readFileSync(archive)).slice(0, 16)}`;
  const out = resolve(values.out);
  fs.mkdirSync(dirname(out), { recursive: true });
  await buildSingleExecutable({
    entry: join(root, 'scripts/executable-main.js'),
    define: { BUILD_ID: JSON.stringify(id) },
    assets: { package: archive },
    node: values.node,
    work,
    out,
  });
  console.log(out);
} finally {
  fs.rmSync(work, { recursive: true, force: true });
}
