// Finds and runs the tests of `convect test`.

import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, Refusal } from '../app/index.js';
import { quoted } from '../authoring/quote.js';
import { importDefault, programFault, withLogsAside } from '../authoring/run-program.js';
import { reasonOf } from '../loader/gather.js';
import { refuseErrors } from '../loader/input.js';
import { readGivenFile } from '../loader/read.js';
import type { Plugin } from '../plugin/index.js';
import { type Diagnostic, locate, type Problem } from '../template/index.js';
import * as testing from './index.js';
import { unmetBy } from './stack-test.js';
import { readTestFile, TEST_FILE } from './test-file.js';

export interface TestResult {
  readonly file: string;
  readonly name: string;
  readonly passed: boolean;
  readonly seconds: number;
  readonly failures: readonly Diagnostic[];
}

type Run = () => Promise<readonly Diagnostic[]>;

/** The others are for other runners. */
const isOwnProgram = (file: string): boolean =>
  /\.test\.[cm]?ts$/.test(file) && readFileSync(file, 'utf8').includes('defineTests(');

function testFilesIn(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !/^(\.|node_modules$)/.test(name));
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? testFilesIn(path) : TEST_FILE.test(path) || isOwnProgram(path) ? path : [];
  });
}

export function findTestFiles(path: string): string[] {
  try {
    if (statSync(path).isDirectory()) return testFilesIn(path).sort();
    if (TEST_FILE.test(path) || isOwnProgram(path)) return [path];
    throw new Error('it is neither a *.test.yaml nor a *.test.ts that calls defineTests');
  } catch (error) {
    throw new Error(`Cannot run ${path}: ${reasonOf(error)}.`);
  }
}

async function writtenTests(file: string, plugins: readonly Plugin[]): Promise<[string, Run][]> {
  const files = new Map([[file, await readGivenFile(file)]]);
  const problems: Problem[] = [];
  const tests = readTestFile(files.get(file) ?? '', file, (problem) => problems.push(problem));
  // A warning here, such as for a repeated key, means that an expectation is not what it seems.
  refuseErrors(
    problems.map((problem) => ({ ...problem, severity: 'error' })),
    files,
  );
  return tests.map((test) => [
    test.name,
    async () => {
      const unmet = await unmetBy({ ...test, plugins });
      const found = unmet.map(({ path, message }): Problem => {
        return { severity: 'error', file, path: [...test.path, ...path], atKey: true, message };
      });
      // The file may give hidden parameters, and only their template knows which.
      return locate(found, files).map(({ source: _, ...failure }) => failure);
    },
  ]);
}

async function programTests(file: string): Promise<[string, Run][]> {
  const exported = await withLogsAside(() => importDefault(file, { 'convect/testing': testing }));
  const tests = Object.entries((exported ?? {}) as testing.Tests);
  if (tests.length === 0) throw new Error('Its default export must be defineTests({ ... }), with at least one test.');
  return tests.map(([name, test]) => [name, () => withLogsAside(async () => test()).then(() => [])]);
}

function failuresOf(error: unknown, file: string): readonly Diagnostic[] {
  if (error instanceof Refusal && error.diagnostics.length > 0) return error.diagnostics;
  if (!TEST_FILE.test(file)) return programFault(error, file).diagnostics;
  return [{ severity: 'error', message: messageOf(error), file, line: 1, column: 1 }];
}

/** A file that cannot be read counts as one test that failed. */
export async function* runTestFile(file: string, plugins: readonly Plugin[] = []): AsyncGenerator<TestResult> {
  const loading = TEST_FILE.test(file) ? writtenTests(file, plugins) : programTests(file);
  for (const [name, run] of await loading.catch((error): [string, Run][] => [
    ['(the file)', () => Promise.reject(error)],
  ])) {
    const start = performance.now();
    const failures = (await run().catch((error) => failuresOf(error, file))).map(quoted);
    yield {
      file,
      name,
      passed: failures.length === 0,
      seconds: Math.round(performance.now() - start) / 1000,
      failures,
    };
  }
}
