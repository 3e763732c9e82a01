// Runs a user's TypeScript. Only the command line and tests come here: a service must never.
import { Console } from 'node:console';
import { resolve } from 'node:path';
import * as dsl from '../dsl/index.js';
import { type Site, siteIn } from '../dsl/site.js';
import { messageOf, Refusal } from '../engine/index.js';
import { ProgramSources } from './program-sources.js';

/** How jiti reports a fault of syntax. */
const PARSE_ERROR = /^\w+: (?<message>.*?)\s*\n (?<file>.+):(?<line>\d+):\d+$/s;

/** What a program threw, at its own line. */
export function programFault(error: unknown, program: string): Refusal {
  const { site, stack } = Object(error) as { site?: Site; stack?: string };
  const syntax = PARSE_ERROR.exec(messageOf(error))?.groups;
  const place = syntax ? { file: syntax.file ?? program, line: Number(syntax.line) } : (site ?? siteIn(stack));
  const message = syntax?.message ?? messageOf(error).replace(/\nRequire stack:.*/s, '');
  const origin = new ProgramSources().originOf(place ?? { file: resolve(program), line: 1 });
  return new Refusal('invalid', message, [{ severity: 'error', message, ...origin, isQuotable: true }]);
}

const logging = { running: 0, usual: globalThis.console };

/** What a program logs goes to standard error, since standard output is for results. */
export async function withLogsAside<T>(work: () => Promise<T>): Promise<T> {
  if (logging.running++ === 0) [logging.usual, globalThis.console] = [globalThis.console, new Console(process.stderr)];
  try {
    return await work();
  } finally {
    if (--logging.running === 0) globalThis.console = logging.usual;
  }
}

/** A module's default export. It gets this copy of `convect/dsl` and of `more`, so it needs no node_modules. */
export async function importDefault(file: string, more: Record<string, unknown> = {}): Promise<unknown> {
  const { createJiti } = await import('jiti');
  const virtualModules = { 'convect/dsl': dsl, ...more };
  const jiti = createJiti(import.meta.url, { virtualModules, fsCache: false, moduleCache: false });
  return (await jiti.import<{ default?: unknown }>(resolve(file))).default;
}
