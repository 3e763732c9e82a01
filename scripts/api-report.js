// Writes the report of the public API to api/, or with --check fails if that is out of date. Run `npm run prepare` first.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** It brings a compiler of its own, which would slow every install, so it is no dependency. */
const EXTRACTOR = '@microsoft/api-extractor@7.61.0';

const root = fileURLToPath(new URL('..', import.meta.url));
const scratch = join(root, 'build/api-report');
const { exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const mode = process.argv.includes('--check') ? [] : ['--local'];
const silent = { default: { logLevel: 'none' } };

mkdirSync(scratch, { recursive: true });
for (const [entry, { types }] of Object.entries(exports)) {
  if (!types) continue;
  const config = join(scratch, 'config.json');
  const settings = {
    projectFolder: root,
    mainEntryPointFilePath: join(root, types),
    newlineKind: 'lf',
    compiler: { overrideTsconfig: { compilerOptions: { module: 'nodenext', target: 'esnext', types: ['node'] } } },
    apiReport: {
      enabled: true,
      reportFileName: entry === '.' ? 'convect' : entry.slice('./'.length),
      reportFolder: join(root, 'api'),
      reportTempFolder: scratch,
    },
    docModel: { enabled: false },
    dtsRollup: { enabled: false },
    tsdocMetadata: { enabled: false },
    messages: {
      compilerMessageReporting: silent,
      tsdocMessageReporting: silent,
      extractorMessageReporting: Object.fromEntries(
        ['default', 'ae-forgotten-export', 'ae-missing-release-tag', 'ae-undocumented', 'ae-unresolved-link'].map(
          (name) => [name, { logLevel: 'none', addToApiReportFile: false }],
        ),
      ),
    },
  };
  writeFileSync(config, JSON.stringify(settings));
  const { status } = spawnSync('npx', ['--yes', EXTRACTOR, 'run', '--config', config, ...mode], { stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}
