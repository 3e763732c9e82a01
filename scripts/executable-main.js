// The start of the self-contained executable: unpacks the package into the user's cache, once, and runs it from there.
import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { getRawAsset } from 'node:sea';
import { extract } from 'tar';

const releases = resolve(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'convect', 'releases');
const folder = join(releases, BUILD_ID);
// An executable's own script cannot import files, but a script that it requires can.
const START = 'start.cjs';

function unpack() {
  mkdirSync(releases, { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(`${folder}.`);
  try {
    extract({ cwd: draft, sync: true, strict: true, preserveOwner: false }).end(Buffer.from(getRawAsset('package')));
    writeFileSync(join(draft, START), "import('./bin/convect.js');\n");
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another process may have got there first.
    if (!existsSync(join(folder, START))) throw error;
  }
}

try {
  if (!existsSync(join(folder, START))) unpack();
} catch (error) {
  console.error(
    `error: Convect cannot unpack itself into ${folder}: ${error.message}. Set XDG_CACHE_HOME to a folder that you can write.`,
  );
  process.exit(1);
}
// convect/testing starts the command as `node bin/convect.js`, and here this file is that Node.js.
if (process.argv[2] === join(realpathSync(folder), 'bin/convect.js')) process.argv.splice(2, 1);
createRequire(join(folder, START))(`./${START}`);
