import type { Command } from 'commander';
import { address } from '../arguments.js';
import { command } from '../flags.js';
import { guestsOption, publicUrlOption } from '../guests.js';

export function addConsole(program: Command): void {
  command(program, 'console', "see and change the state folder's stacks in a browser")
    .option('--listen <host:port>', 'a loopback address (default: a free port of 127.0.0.1)', address)
    .option('--guest-listen <host:port>', 'listen here for guests', address)
    .addOption(publicUrlOption())
    .addOption(guestsOption())
    .action(async (flags) => (await import('../commands/console.js')).serveConsole(flags));
}
