#!/usr/bin/env node
// Runs the command's bundle from compiled code, since compiling it would take longer than most commands' own work.
// Each command leaves what it had to compile beside the bundle, for its next run.
const { existsSync, readFileSync, renameSync, statSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { cachedDataVersionTag } = require('node:v8');
const { Script } = require('node:vm');

const filename = join(__dirname, '../dist/command.js');
const command = /^[a-z-]{1,20}$/.exec(process.argv[2] ?? '')?.[0] ?? '';
// Compiled code suits only the bundle, the engine and the engine's flags that it was made with.
const tag = cachedDataVersionTag();
const cacheFile = `${filename}.${command}.${tag}.${statSync(filename).mtimeMs}.cache`;

const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });

function saveCache(status) {
  if (status !== 0 || cachedDataVersionTag() !== tag) return;
  const draft = `${cacheFile}.${process.pid}.cache`;
  try {
    writeFileSync(draft, script.createCachedData());
    renameSync(draft, cacheFile);
  } catch {
    // The package's folder may be read-only. The command then only starts more slowly.
  }
}

if (script.cachedDataRejected !== false) {
  process.once('exit', saveCache);
  globalThis.needsUsualV8Flags = true;
}
script.runInThisContext()(createRequire(filename), pathToFileURL(filename).href);
