#!/usr/bin/env node
// Runs the command's bundle from compiled code, since compiling it would take longer than most commands' own work.
// Each command leaves what it had to compile beside the bundle, for its next run.
import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';

const url = new URL('../dist/command.js', import.meta.url);
const filename = fileURLToPath(url);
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

if (script.cachedDataRejected !== false) process.once('exit', saveCache);
script.runInThisContext()(createRequire(url), url.href);
