// The commands, by group.
import { createRequire } from 'node:module';
import { Command } from 'commander';
import { addChanging } from './groups/changing.js';
import { addEditors } from './groups/editors.js';
import { addLifecycle } from './groups/lifecycle.js';
import { addReading } from './groups/reading.js';
import { addDatabase, addServers } from './groups/servers.js';
import { addTemplates } from './groups/templates.js';

const GROUPS = [
  // Stacks
  addChanging,
  addReading,
  addLifecycle,
  // Templates
  addTemplates,
  addEditors,
  // Services
  addServers,
  addDatabase,
];

export function buildProgram(): Command {
  const program = new Command('convect')
    .description('Turns Heat templates into running OpenStack resources, and keeps the two in step.')
    .version(createRequire(import.meta.url)('convect/package.json').version)
    .exitOverride();
  for (const add of GROUPS) add(program);
  return program;
}
