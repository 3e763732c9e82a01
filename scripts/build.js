// Bundles the entry points into dist/. With --release it starts clean and adds type declarations.
import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const release = process.argv.includes('--release');

if (release) rmSync(`${root}dist`, { recursive: true, force: true });

await build({
  absWorkingDir: root,
  entryPoints: {
    index: 'src/runtime/index.ts',
    dsl: 'src/dsl/index.ts',
    plugin: 'src/plugin/public.ts',
    testing: 'src/testing/index.ts',
    'job-thread': 'src/api/jobs/entry.ts',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
});

// The command is one script with the libraries that most commands need, so that it can start from compiled code.
// What only some commands load, and what has native code, is still required from node_modules.
const EXTERNAL = [
  '@clack/*',
  '@opentelemetry/*',
  '@photostructure/*',
  'ajv',
  'fastify',
  'graphile-worker',
  'highs',
  'jiti',
  'light-my-request',
  'pg',
  'pino',
  'prom-client',
  'sshpk',
  'tar',
  'typebox',
  'vscode-*',
  'yauzl',
];
await build({
  absWorkingDir: root,
  entryPoints: { command: 'src/cli/main.ts' },
  outdir: 'dist',
  bundle: true,
  external: EXTERNAL,
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  banner: { js: '(function (require, importMetaUrl) {"use strict";' },
  footer: { js: '})' },
  define: { 'import.meta.url': 'importMetaUrl' },
  supported: { 'dynamic-import': false },
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  legalComments: 'external',
  logLevel: 'warning',
});
for (const file of readdirSync(`${root}dist`)) if (file.endsWith('.cache')) rmSync(`${root}dist/${file}`);

await build({
  absWorkingDir: root,
  entryPoints: ['main.tsx', 'index.html', 'icon.svg'].map((file) => `src/console/${file}`),
  outdir: 'dist/console',
  loader: { '.html': 'copy', '.svg': 'copy' },
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome123', 'firefox121', 'safari17.5'],
  logLevel: 'warning',
});

if (release) {
  const flags = ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--outDir', 'dist/types'];
  execFileSync('npx', ['tsc', ...flags], { cwd: root, stdio: 'inherit' });
}
