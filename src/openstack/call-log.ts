// Tells whoever listens, such as `--debug`, of each call.
import { channel } from 'node:diagnostics_channel';

const calls = channel('convect:call');
/** The values of other parameters may be secret, as a hidden name or a signature is. */
const PLAIN_PARAMETER = /^(limit|offset|marker|format|fields|(.*_)?id)$/;

function withoutSecrets(url: string): string {
  const { origin, pathname, searchParams } = new URL(url);
  const query = [...searchParams].map(
    ([name, value]) => `${name}=${PLAIN_PARAMETER.test(name) ? encodeURIComponent(value) : '***'}`,
  );
  return origin + pathname + (query.length > 0 ? `?${query.join('&')}` : '');
}

/** Starts timing a call. The result is told its status, or why there was no reply. */
export function logCall(method: string, url: string): (outcome: number | string, requestId?: string) => void {
  const started = performance.now();
  return (outcome, requestId = '') => {
    if (!calls.hasSubscribers) return;
    const time = `${Math.round(performance.now() - started)} ms`;
    calls.publish(`${method} ${withoutSecrets(url)} ${outcome} ${time} ${requestId}`.trim());
  };
}

/** Gives a line for each call of this process. Headers and bodies are never in it. */
export function onCall(listener: (line: string) => void): void {
  calls.subscribe((line) => listener(line as string));
}
