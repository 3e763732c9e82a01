// Type-checks the `ts` blocks of pages as a user's project would, against the package's built declarations.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const compilerOptions = {
  target: 'es2023',
  lib: ['es2023', 'esnext.disposable'],
  module: 'nodenext',
  types: ['node'],
  strict: true,
  skipLibCheck: true,
  noEmit: true,
};

/** Each block is a module in its page's folder. One that starts with `// NAME.ts` has that name, so others may import it. */
export function faultsInSamples(root, pages) {
  if (!existsSync(join(root, 'dist/types'))) return ['There are no declarations. Run "npm run prepare".'];
  const project = mkdtempSync(join(tmpdir(), 'convect-samples-'));
  mkdirSync(join(project, 'node_modules'));
  symlinkSync(root, join(project, 'node_modules/convect'));
  for (const name of ['@types', 'vitest'])
    symlinkSync(join(root, 'node_modules', name), join(project, 'node_modules', name));
  const files = pages.flatMap((page) =>
    Array.from(readFileSync(join(root, page), 'utf8').matchAll(/^```ts\n([\s\S]*?)^```$/gm), ([, sample], index) => {
      const file = join(page, /^\/\/ (\S+\.ts)\n/.exec(sample)?.[1] ?? `sample-${index + 1}.ts`);
      mkdirSync(join(project, page), { recursive: true });
      writeFileSync(join(project, file), sample);
      return file;
    }),
  );
  writeFileSync(join(project, 'package.json'), '{"type": "module"}');
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions, files }));
  const { status, stdout, stderr } = spawnSync(join(root, 'node_modules/.bin/tsc'), { cwd: project, encoding: 'utf8' });
  rmSync(project, { recursive: true });
  return status === 0 ? [] : [`tsc gave ${status}.`, stdout, stderr];
}
