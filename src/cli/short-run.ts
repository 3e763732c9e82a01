import { setFlagsFromString } from 'node:v8';

const SHORT_MS = 1000;

/**
 * V8's defaults suit a process that runs for long. On 1,000 resources its optimizing compiler would take a third of a
 * command's processor time, and the command would end before that has paid off. So for a first second that compiler is
 * off, and the space for new objects reaches its full size in one step.
 *
 * Call it once Node.js's own modules are loaded. Their compiled code, like the bundle's, suits only the usual flags.
 */
export function tuneForShortRun(): Disposable {
  function restore(): void {
    clearTimeout(timer);
    setFlagsFromString('--opt --semi-space-growth-factor=2');
  }
  const timer = setTimeout(restore, SHORT_MS).unref();
  setFlagsFromString('--no-opt --semi-space-growth-factor=16');
  return { [Symbol.dispose]: restore };
}
