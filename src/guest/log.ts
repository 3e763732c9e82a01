// Progress goes to standard error, and to the command's log file where it may be written.
import { openSync, writeSync } from 'node:fs';

let file: number | undefined;
let isVerbose = false;

export function startLog(command: string, verbose = false): void {
  isVerbose = verbose;
  if (process.getuid?.() === 0) file = openSync(`/var/log/${command}.log`, 'a', 0o600);
}

export function log(message: string): void {
  process.stderr.write(`${message}\n`);
  if (file !== undefined) writeSync(file, `${new Date().toISOString()} ${message}\n`);
}

export function debug(message: string): void {
  if (isVerbose) log(message);
}

export function messageOf(error: unknown): string {
  // A connection that failed on several addresses has only a code.
  return error instanceof Error ? error.message || String((error as NodeJS.ErrnoException).code) : String(error);
}
