// The `convect` command. Each command's code is loaded only when it runs, to keep start-up short.
import { CommanderError } from 'commander';
import { keepHeapTight } from './heap.js';
import { EXIT, reportFailure } from './output.js';
import { buildProgram } from './program.js';

const wantsJson = process.argv.includes('--json');

function fail(error: unknown): void {
  const isUsage = error instanceof CommanderError;
  if (isUsage && error.exitCode === 0) return;
  process.exitCode = isUsage ? EXIT.usage : EXIT.failed;
  if (!isUsage || wantsJson) reportFailure(error, wantsJson);
}

// A reader such as `head` may go away before all is written.
process.stdout.on('error', () => {});
process.on('uncaughtException', (error) => {
  fail(error);
  process.exit();
});

keepHeapTight();
void buildProgram().parseAsync().catch(fail);
