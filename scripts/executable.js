// node scripts/executable.js [--out FILE] [--node FILE]
// Builds Convect and Node.js into one file, for this machine's system and architecture. It needs a release build in dist/.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import * as fs from 'node:fs';
import { machine, tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { inject } from 'postject';
import { create } from 'tar';

const SEA_FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2';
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
  await build({
    entryPoints: [join(root, 'scripts/executable-main.js')],
    outfile: join(work, 'main.cjs'),
    define: { BUILD_ID: JSON.stringify(id) },
    bundle: true,
    platform: 'node',
    target: 'node20',
    logLevel: 'warning',
  });
  const settings = {
    main: 'main.cjs',
    output: 'main.blob',
    assets: { package: archive },
    disableExperimentalSEAWarning: true,
  };
  fs.writeFileSync(join(work, 'sea.json'), JSON.stringify(settings));
  execFileSync(values.node, ['--experimental-sea-config', 'sea.json'], { cwd: work, stdio: 'pipe' });
  const out = resolve(values.out);
  fs.mkdirSync(dirname(out), { recursive: true });
  fs.copyFileSync(values.node, out);
  fs.chmodSync(out, 0o755);
  await inject(out, 'NODE_SEA_BLOB', fs.readFileSync(join(work, 'main.blob')), { sentinelFuse: SEA_FUSE });
  console.log(out);
} finally {
  fs.rmSync(work, { recursive: true, force: true });
}
