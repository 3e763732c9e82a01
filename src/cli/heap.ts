import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const LARGE_BYTES = 160 * 2 ** 20;

/** Left alone, Node.js lets garbage grow to four times what is in use. That is fast, and fine only while little is. */
export function keepHeapTight(): void {
  const timer = setInterval(() => {
    if (getHeapStatistics().used_heap_size < LARGE_BYTES) return;
    setFlagsFromString('--heap-growing-percent=30');
    clearInterval(timer);
  }, 100).unref();
}
