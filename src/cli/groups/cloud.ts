import type { Command } from 'commander';
import { command } from '../flags.js';

export function addCloud(program: Command): void {
  const cloud = program.command('cloud').description('look at a cloud');
  command(cloud, 'check', 'show the settings, the login, the services, and what would not work').action(async (flags) =>
    (await import('../commands/cloud.js')).check(flags),
  );
}
