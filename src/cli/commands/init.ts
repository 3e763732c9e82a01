import { copyFileSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { CommonFlags } from '../options.js';
import { print, printJson } from '../output.js';

const require = createRequire(import.meta.url);

/** They are for the compiler and the editor; Convect itself needs neither. */
function projectFiles(): Record<string, object> {
  const { version, devDependencies } = require('convect/package.json');
  const { typescript, '@types/node': nodeTypes } = devDependencies;
  return {
    'package.json': {
      private: true,
      type: 'module',
      scripts: { test: 'tsc && convect test' },
      devDependencies: { '@types/node': nodeTypes, convect: `^${version}`, typescript },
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

export function init(
  given: string | undefined,
  { language, json }: CommonFlags & { readonly language: 'yaml' | 'ts' },
): void {
  const folder = given ?? '.';
  const starter = join(dirname(require.resolve('convect/package.json')), 'examples', 'starters', language);
  const names = readdirSync(starter).sort();
  const taken = names.map((name) => join(folder, name)).filter(existsSync);
  if (taken.length > 0) throw new Error(`Nothing was written, since these exist: ${taken.join(', ')}.`);
  mkdirSync(folder, { recursive: true });
  for (const name of names) copyFileSync(join(starter, name), join(folder, name));
  for (const [name, content] of Object.entries(language === 'ts' ? projectFiles() : {})) {
    if (existsSync(join(folder, name))) continue;
    writeFileSync(join(folder, name), `${JSON.stringify(content, null, 2)}\n`);
    names.push(name);
  }
  const files = names.map((name) => join(folder, name));
  const template = join(folder, `stack.${language}`);
  if (json) printJson({ template, files });
  else print(`Wrote ${files.join(', ')}. Next:\n\n  convect test ${folder}\n  convect up demo ${template}`);
}
