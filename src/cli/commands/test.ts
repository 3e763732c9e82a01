import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { loadPlugins } from '../../plugin-host/load.js';
import { formatDiagnostic } from '../../template/index.js';
import { junitXml } from '../../testing/junit.js';
import { findTestFiles, runTestFile, type TestResult } from '../../testing/runner.js';
import type { CommonFlags } from '../options.js';
import { CommandFailure, counted, EXIT, paint, print, printable, printJson } from '../output.js';

function printResult({ file, name, passed, failures }: TestResult): void {
  print(`${passed ? paint('green', 'pass') : paint('red', 'FAIL')}  ${printable(`${file}: ${name}`)}`);
  for (const failure of failures) print(printable(formatDiagnostic(failure)).replace(/^/gm, '      '));
}

export async function test(paths: readonly string[], flags: CommonFlags & { readonly junit?: string }): Promise<void> {
  const searched = paths.length > 0 ? paths : ['.'];
  const suites = new Map(searched.flatMap(findTestFiles).map((file) => [file, [] as TestResult[]]));
  if (suites.size === 0)
    throw new Error(`There are no tests in ${searched.join(', ')}. "convect init" writes one to start from.`);
  const plugins = await loadPlugins(flags.plugins);
  for (const [file, results] of suites) {
    for await (const result of runTestFile(file, plugins)) {
      results.push(result);
      if (!flags.json) printResult(result);
    }
  }
  if (flags.junit) {
    mkdirSync(dirname(flags.junit), { recursive: true });
    writeFileSync(flags.junit, junitXml(suites));
  }
  const tests = [...suites.values()].flat();
  const failed = tests.filter(({ passed }) => !passed);
  const report = { passed: tests.length - failed.length, failed: failed.length, tests };
  const summary = `${counted(tests.length, 'test')}: ${report.passed} passed, ${report.failed} failed.`;
  if (failed.length > 0) process.exitCode = EXIT.failed;
  if (!flags.json) print(`\n${summary}`);
  else if (failed.length === 0) printJson(report);
  else
    throw new CommandFailure(
      summary,
      report,
      failed.flatMap(({ failures }) => failures),
    );
}
