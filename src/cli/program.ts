// The commands, by group.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { onCall } from '../openstack/call-log.js';
import { setUser } from '../openstack/login/user.js';
import { addExamples } from './examples.js';
import { addChanging } from './groups/changing.js';
import { addCloud } from './groups/cloud.js';
import { addEditors } from './groups/editors.js';
import { addLifecycle } from './groups/lifecycle.js';
import { addReading } from './groups/reading.js';
import { addDatabase, addServers } from './groups/servers.js';
import { addTemplates } from './groups/templates.js';
import { notice, print } from './output.js';
import { terminalUser } from './terminal-user.js';

const GROUPS = [
  // Stacks
  addChanging,
  addReading,
  addLifecycle,
  // Templates
  addTemplates,
  addEditors,
  // Clouds and services
  addCloud,
  addServers,
  addDatabase,
];

/** These run with nobody at hand, or on clouds that last no longer than they do. */
const UNATTENDED = ['serve', 'worker', 'test'];

function addDebug(command: Command): void {
  command.option('--debug', 'log each call to the cloud on standard error');
  for (const each of command.commands) addDebug(each);
}

async function beforeAction(_program: Command, command: Command): Promise<void> {
  if (command.optsWithGlobals().debug) onCall((line) => notice(`debug: ${line}`));
  if (!UNATTENDED.includes(command.name())) setUser(terminalUser());
  if (existsSync('stacks.yaml')) await (await import('./project/binding.js')).bindToProject(command);
}

/** Commander's own `version` would have every command look for package.json. */
function showVersion(): never {
  print(createRequire(import.meta.url)('convect/package.json').version);
  throw new CommanderError(0, 'commander.version', '');
}

export function buildProgram(): Command {
  const program = new Command('convect')
    .description('Turns Heat templates into running OpenStack resources, and keeps the two in step.')
    .option('-V, --version', 'output the version number')
    .on('option:version', showVersion)
    .hook('preAction', beforeAction)
    .exitOverride();
  for (const add of GROUPS) add(program);
  addDebug(program);
  addExamples(program);
  return program;
}
