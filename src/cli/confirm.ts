import type { ConfirmFlags } from './options.js';
import { CommandFailure } from './output.js';

/** Asks on a terminal. Without one, only `--yes` will do. */
export async function confirm(what: string, flags: ConfirmFlags, members?: object): Promise<void> {
  if (flags.yes) return;
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    throw new CommandFailure(`This would ${what}. Nothing was changed: add --yes to confirm.`, members);
  }
  const { createInterface } = await import('node:readline/promises');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const answer = await Promise.race([terminal.question(`This will ${what}. Go on? [y/N] `).catch(() => ''), closed]);
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new CommandFailure('Not confirmed. Nothing was changed.', members);
}
