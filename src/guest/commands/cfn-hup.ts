import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import type { Field } from '../fields.js';
import { checkHooks, readHooks } from '../hup.js';
import { readIni } from '../ini.js';
import { takeLock } from '../lock.js';
import { log, messageOf, startLog } from '../log.js';
import { QueryApi } from '../query-api.js';
import { toolCommand } from '../self.js';

interface Options {
  readonly config: string;
  readonly daemon: boolean;
  readonly foreground?: boolean;
  readonly verbose?: boolean;
}

const [DEFAULT_FOLDER, MAIN_FILE] = ['/etc/cfn', 'cfn-hup.conf'];
const MAX_MINUTES = 10_080;

/** Amazon's --config is the folder of everything, and Heat's a folder of hooks. */
function readSettings(given: string): { main: Field; hookPlaces: string[] } {
  const folder = existsSync(join(given, MAIN_FILE)) ? given : DEFAULT_FOLDER;
  const file = join(folder, MAIN_FILE);
  if (!existsSync(file)) throw new Error(`${file} does not exist.`);
  const hookPlaces = [join(folder, 'hooks.conf'), folder === given ? join(folder, 'hooks.d') : given];
  return { main: readIni(file).at('main'), hookPlaces };
}

function minutesOf(interval: Field): number {
  const minutes = Number(interval.optionalText() ?? 15);
  return minutes > 0 && minutes <= MAX_MINUTES
    ? minutes
    : interval.refuse(`must be above 0, up to ${MAX_MINUTES} minutes`);
}

/** Reads the files now, and gives the check to run. */
function prepare(folder: string): () => Promise<boolean> {
  const { main, hookPlaces } = readSettings(folder);
  const text = (key: string): string | undefined => main.at(key).optionalText();
  const umask = text('umask') ?? '022';
  if (!/^[0-7]{1,4}$/.test(umask)) main.at('umask').refuse('must be octal digits');
  process.umask(umask);
  const api = new QueryApi({
    url: text('url'),
    region: text('region'),
    credentialFile: text('credential-file'),
    role: text('role'),
  });
  const [hooks, stack] = [readHooks(hookPlaces), main.at('stack').text()];
  if (hooks.length === 0) log(`There are no hooks in ${hookPlaces.join(' or ')}`);
  return () => checkHooks(hooks, api, stack);
}

async function checkAlone(check: () => Promise<boolean>): Promise<boolean> {
  using lock = await takeLock('cfn-hup-check');
  if (!lock) log('Another cfn-hup is checking now');
  return lock ? check() : true;
}

async function watch(folder: string, minutes: number): Promise<void> {
  using lock = await takeLock('cfn-hup');
  if (!lock) return log('cfn-hup is running already');
  for (;;) {
    await checkAlone(() => prepare(folder)()).catch((error) => log(messageOf(error)));
    await sleep(minutes * 60_000);
  }
}

export const cfnHup = new Command('cfn-hup')
  .description("Run hooks when a resource's metadata changes")
  .option('-c, --config <folder>', `the folder of ${MAIN_FILE}, or a folder of hooks`, DEFAULT_FOLDER)
  .option('-f, --no-daemon', 'check once and exit')
  .option('--foreground', 'keep checking, without going to the background')
  .option('-v, --verbose', 'log each request and program')
  .action(async ({ config, daemon, foreground, verbose }: Options) => {
    const folder = resolve(config);
    const { main } = readSettings(folder);
    startLog('cfn-hup', verbose || main.at('verbose').flag());
    const [minutes, check] = [minutesOf(main.at('interval')), prepare(folder)];
    if (!daemon) process.exitCode = (await checkAlone(check)) ? 0 : 1;
    else if (foreground) await watch(folder, minutes);
    else {
      const [program, ...args] = toolCommand('cfn-hup', '--foreground', '--config', folder);
      if (verbose) args.push('--verbose');
      spawn(program, args, { detached: true, stdio: 'ignore', cwd: '/' }).unref();
    }
  });
