import pino, { type DestinationStream, type Logger } from 'pino';

/** If nobody reads the log, lines past this are dropped rather than hold the service up. */
const MAX_UNWRITTEN_BYTES = 16 * 2 ** 20;

/** JSON lines, by default on standard error. */
export function createLog(level: string, stream?: DestinationStream): Logger {
  return pino(
    {
      level,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // An error's other members may hold what was sent or received.
      serializers: { err: (error) => ({ message: error?.message ?? String(error), stack: error?.stack }) },
    },
    stream ?? pino.destination({ fd: 2, sync: false, maxLength: MAX_UNWRITTEN_BYTES }),
  );
}
