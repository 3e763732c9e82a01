import { type Command, Option } from 'commander';
import { address } from '../arguments.js';
import { command } from '../flags.js';
import { guestsOption } from '../guests.js';

export function addServers(program: Command): void {
  const sandbox = command(program, 'sandbox', "serve the state folder's sandbox cloud to other clients")
    .option('--listen <host:port>', 'where to listen', address, address('127.0.0.1:5000'))
    .action(async (flags) => (await import('../commands/sandbox.js')).sandbox(flags));
  command(sandbox, 'seed [file]', "give the sandbox your own cloud's images, flavors, networks and quotas")
    .option('--from-cloud <name>', 'copy them from this cloud of clouds.yaml, which is only read')
    .action(async (file, flags, seed) => {
      if (!file === !flags.fromCloud) seed.error('error: give either a file or --from-cloud');
      await (await import('../commands/seed.js')).seed(file, { ...seed.opts(), ...sandbox.opts() });
    });
  command(program, 'serve', "serve Heat's API")
    .option('--listen <host:port>', 'where to listen (default: 127.0.0.1:8004)', address)
    .addOption(new Option('--auth <kind>', 'how callers are checked').choices(['keystone', 'token', 'none']))
    .option('--public-url <url>', 'the address by which clients reach this service')
    .option('--cfn-listen <host:port>', 'a second port, with only what guests need and the CloudFormation API', address)
    .addOption(guestsOption())
    .option('--config <file>', 'the configuration file')
    .action(async (flags) => (await import('../commands/serve.js')).serve(flags));
}
