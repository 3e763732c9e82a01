const processorMilliseconds = (): number => {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
};

/** Gives the milliseconds of work since it was started. Time in which the machine ran other processes is left out. */
export function startStopwatch(): () => number {
  const [wall, processor] = [performance.now(), processorMilliseconds()];
  return () => Math.min(performance.now() - wall, processorMilliseconds() - processor);
}
