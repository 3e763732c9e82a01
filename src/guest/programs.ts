// Runs programs. Arguments never pass through a shell.
import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, fstatSync, openSync, readSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { scratchFolder } from './disk.js';
import { debug, messageOf } from './log.js';

export interface Outcome {
  readonly code: number;
  readonly stdout: string;
  readonly stderr: string;
}

export type RunOptions = Pick<SpawnOptions, 'cwd' | 'env'> & { readonly input?: string };

const KEPT_OUTPUT_BYTES = 16 * 2 ** 20;
const SHOWN_CHARACTERS = 4000;
const CANNOT_RUN = 127;

export function endOf(descriptor: number, bytes = KEPT_OUTPUT_BYTES): string {
  const { size } = fstatSync(descriptor);
  const end = Buffer.alloc(Math.min(size, bytes));
  readSync(descriptor, end, 0, end.length, size - end.length);
  return end.toString();
}

export async function run([program = '', ...args]: readonly string[], options: RunOptions = {}): Promise<Outcome> {
  // Files, since a daemon that the program leaves behind would hold a pipe open.
  using scratch = scratchFolder();
  writeFileSync(scratch.file('in'), options.input ?? '');
  const open = (name: string): number => openSync(scratch.file(name), 'a+');
  const stdio = [open('in'), open('out'), open('err')] as const;
  debug(`Running ${program}`);
  try {
    const [code, signal] = await once(spawn(program, args, { ...options, stdio: [...stdio] }), 'exit');
    const status = code ?? 128 + constants.signals[signal as NodeJS.Signals];
    return { code: status, stdout: endOf(stdio[1]), stderr: endOf(stdio[2]) };
  } catch (error) {
    const place = options.cwd ? ` in ${options.cwd}` : '';
    return { code: CANNOT_RUN, stdout: '', stderr: `Cannot run ${program}${place}: ${messageOf(error)}` };
  } finally {
    for (const descriptor of stdio) closeSync(descriptor);
  }
}

export function failureOf(subject: string, { code, stdout, stderr }: Outcome): string {
  const ends = [stdout, stderr].map((text) => text.trim().slice(-SHOWN_CHARACTERS)).filter(Boolean);
  return [`${subject} failed with status ${code}.`, ...ends].join('\n');
}

export async function mustRun(words: readonly string[], options?: RunOptions): Promise<string> {
  const outcome = await run(words, options);
  if (outcome.code !== 0) throw new Error(failureOf(words.join(' '), outcome));
  return outcome.stdout;
}

export function isInstalled(program: string): boolean {
  return (process.env.PATH ?? '').split(':').some((folder) => existsSync(join(folder, program)));
}

export function isSystemdRunning(): boolean {
  return existsSync('/run/systemd/system');
}
