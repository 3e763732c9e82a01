import { setFlagsFromString } from 'node:v8';

const HOLD_MS = 1000;

/**
 * Keeps V8's optimizing compiler off until a command has shown that it is long. Otherwise that compiler takes a third
 * of the processor time of a command on 1,000 resources, which ends before the compiled code has paid for itself.
 *
 * Call it once Node.js's own modules are loaded. Their compiled code, like the bundle's, suits only the usual flags.
 */
export function holdOptimizer(): Disposable {
  function release(): void {
    clearTimeout(timer);
    setFlagsFromString('--opt');
  }
  const timer = setTimeout(release, HOLD_MS).unref();
  setFlagsFromString('--no-opt');
  return { [Symbol.dispose]: release };
}
