import { copyFileSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { CommonFlags } from '../options.js';
import { print, printJson } from '../output.js';

const require = createRequire(import.meta.url);

/** Convect is not on npm, so a project gets a copy of this very release, which works on any machine. */
async function writePackage(folder: string, name: string): Promise<void> {
  const { create } = await import('tar');
  const root = dirname(require.resolve('convect/package.json'));
  const contents = ['package.json', 'LICENSE', 'bin', 'dist', 'examples', 'templates'];
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  await create({ file: join(folder, name), cwd: root, prefix: 'package', gzip: true, portable: true }, contents);
}

/** They are for the compiler and the editor; Convect itself needs neither. */
function projectFiles(archive: string): Record<string, object> {
  const { devDependencies } = require('convect/package.json');
  const { typescript, '@types/node': nodeTypes } = devDependencies;
  return {
    'package.json': {
      private: true,
      type: 'module',
      scripts: { test: 'tsc && convect test' },
      devDependencies: { '@types/node': nodeTypes, convect: `file:${archive}`, typescript },
    },
    'tsconfig.json': {
      compilerOptions: {
        target: 'es2023',
        module: 'preserve',
        types: ['node'],
        strict: true,
        skipLibCheck: true,
        noEmit: true,
      },
    },
  };
}

export async function init(
  given: string | undefined,
  { language, json }: CommonFlags & { readonly language: 'yaml' | 'ts' },
): Promise<void> {
  const folder = given ?? '.';
  const starter = join(dirname(require.resolve('convect/package.json')), 'examples', 'starters', language);
  const names = readdirSync(starter).sort();
  const taken = names.map((name) => join(folder, name)).filter(existsSync);
  if (taken.length > 0) throw new Error(`Nothing was written, since these exist: ${taken.join(', ')}.`);
  mkdirSync(folder, { recursive: true });
  for (const name of names) copyFileSync(join(starter, name), join(folder, name));
  const archive = `vendor/convect-${require('convect/package.json').version}.tgz`;
  if (language === 'ts' && !existsSync(join(folder, archive))) {
    await writePackage(folder, archive);
    names.push(archive);
  }
  for (const [name, content] of Object.entries(language === 'ts' ? projectFiles(archive) : {})) {
    if (existsSync(join(folder, name))) continue;
    writeFileSync(join(folder, name), `${JSON.stringify(content, null, 2)}\n`);
    names.push(name);
  }
  const files = names.map((name) => join(folder, name));
  const template = join(folder, `stack.${language}`);
  if (json) printJson({ template, files });
  else print(`Wrote ${files.join(', ')}. Next:\n\n  convect test ${folder}\n  convect up demo ${template}`);
}
