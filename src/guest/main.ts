// One executable for all the tools. The name that it is called by chooses one, or else its first argument.
import './node18.js';
import { Command } from 'commander';
import { cfnGetMetadata } from './commands/cfn-get-metadata.js';
import { cfnHup } from './commands/cfn-hup.js';
import { cfnInit } from './commands/cfn-init.js';
import { cfnSignal } from './commands/cfn-signal.js';
import { convectAgent } from './commands/convect-agent.js';
import { install } from './commands/install.js';
import { log, messageOf } from './log.js';
import { calledAs, embedsNode } from './self.js';

/** Set by the build. */
declare const VERSION: string;

/** Cron and boot scripts give a short PATH, and Puppet's and Chef's own packages install outside it. */
const PROGRAM_FOLDERS = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/puppetlabs/bin';
process.env.PATH = [...new Set(`${process.env.PATH ?? ''}:${PROGRAM_FOLDERS}`.split(':').filter(Boolean))].join(':');

const tools = [cfnInit, cfnSignal, cfnGetMetadata, cfnHup, convectAgent];
let program = tools.find((tool) => tool.name() === calledAs());
if (!program) {
  program = new Command('convect-guest').description("Convect's guest tools").enablePositionalOptions();
  for (const command of embedsNode() ? [...tools, install] : tools) program.addCommand(command);
}

program
  .version(VERSION)
  .parseAsync()
  .catch((error) => {
    log(`Error: ${messageOf(error)}`);
    process.exitCode = 1;
  });
