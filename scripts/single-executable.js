// Builds one script and a copy of Node.js into a single executable.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { inject } from 'postject';

const SEA_FUSE = 'NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2';

/** `work` is a scratch folder, from which the paths of `assets` start. `define` is as for esbuild. */
export async function buildSingleExecutable({ entry, define, assets, node, work, out }) {
  await build({
    entryPoints: [entry],
    outfile: join(work, 'main.cjs'),
    define,
    bundle: true,
    platform: 'node',
    target: 'node20',
    logLevel: 'warning',
  });
  const settings = { main: 'main.cjs', output: 'main.blob', assets, disableExperimentalSEAWarning: true };
  fs.writeFileSync(join(work, 'sea.json'), JSON.stringify(settings));
  execFileSync(node, ['--experimental-sea-config', 'sea.json'], { cwd: work, encoding: 'utf8', stdio: 'pipe' });
  fs.copyFileSync(node, out);
  fs.chmodSync(out, 0o755);
  await inject(out, 'NODE_SEA_BLOB', fs.readFileSync(join(work, 'main.blob')), { sentinelFuse: SEA_FUSE });
}
