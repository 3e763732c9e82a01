import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const LARGE_BYTES = 160 * 2 ** 20;
const ROOMY_LIMIT_BYTES = 2 * 2 ** 30;

/**
 * Left alone, Node.js lets garbage grow to four times what is in use. That is fast, and fine only while little is. With a
 * lower limit on the heap it holds back by itself, and collecting still more often would only add pauses.
 */
export function keepHeapTight(): void {
  if (getHeapStatistics().heap_size_limit < ROOMY_LIMIT_BYTES) return;
  const timer = setInterval(() => {
    if (getHeapStatistics().used_heap_size < LARGE_BYTES) return;
    setFlagsFromString('--heap-growing-percent=30');
    clearInterval(timer);
  }, 100).unref();
}
