import { type Command, Option } from 'commander';
import { address } from '../arguments.js';
import { command } from '../flags.js';
import { guestsOption } from '../guests.js';

const onDatabase = (parent: Command, usage: string, description: string): Command =>
  command(parent, usage, description)
    .option('--db <url>', "a postgres:// URL or an SQLite file (default: CONVECT_DB, else the state folder's)")
    .option('--config <file>', 'the configuration file');

export function addDatabase(program: Command): void {
  const commands = () => import('../commands/db.js');
  const db = program.command('db').description('look after the database');
  onDatabase(db, 'migrate', 'bring it to the format of this release').action(async (flags) =>
    (await commands()).migrate(flags),
  );
  onDatabase(db, 'backup <file>', 'copy it to a new SQLite file, while it is in use').action(async (file, flags) =>
    (await commands()).backup(file, flags),
  );
  onDatabase(db, 'copy <target>', 'copy it to an empty database, given as --db is').action(async (target, flags) =>
    (await commands()).copy(target, flags),
  );
  onDatabase(db, 'rotate-key', 'encrypt it with a new key, while nothing else uses it')
    .option('--end-guest-keys', "after a leak: also end all guests' keys and signed URLs")
    .action(async (flags) => (await commands()).rotateKey(flags));
}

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
  onDatabase(program, 'serve', "serve Heat's API")
    .option('--listen <host:port>', 'where to listen (default: 127.0.0.1:8004)', address)
    .addOption(new Option('--auth <kind>', 'how callers are checked').choices(['keystone', 'token', 'none']))
    .option('--public-url <url>', 'the address by which clients reach this service')
    .option('--cfn-listen <host:port>', 'a second port, with only what guests need and the CloudFormation API', address)
    .addOption(guestsOption())
    .option('--no-worker', 'leave operations to the workers on the same PostgreSQL database')
    .action(async (flags) => (await import('../commands/serve.js')).serve(flags));
  onDatabase(program, 'worker', 'run operations for the services on a PostgreSQL database')
    .option('--listen <host:port>', 'serve /healthz and /metrics there', address)
    .action(async (flags) => (await import('../commands/serve.js')).worker(flags));
}
