/** Resolves on the first SIGINT or SIGTERM. A second one ends the process as usual. */
export function untilStopped(): Promise<void> {
  return new Promise((resolve) => {
    function stop(): void {
      process.off('SIGINT', stop).off('SIGTERM', stop);
      resolve();
    }
    process.on('SIGINT', stop).on('SIGTERM', stop);
  });
}
