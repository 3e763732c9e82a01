import { setFlagsFromString } from 'node:v8';

const SHORT_MS = 1000;

/**
 * V8's defaults suit a process that runs for long. On 1,000 resources its optimizing compiler would take a third of a
 * command's processor time, and the command would end before that has paid off. So for a first second that compiler is
 * off, and the space for new objects reaches its full size in one step.
 *
 * Call it once Node.js's own modules are loaded, since their compiled code suits only the usual flags.
 */
export function tuneForShortRun(): void {
  // bin/convect.js sets this in a run that is to save its compiled code, which has the same need.
  if ('needsUsualV8Flags' in globalThis) return;
  setFlagsFromString('--no-opt --semi-space-growth-factor=16');
  setTimeout(() => setFlagsFromString('--opt'), SHORT_MS).unref();
}
