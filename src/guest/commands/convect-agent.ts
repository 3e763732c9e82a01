import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import { pollerOf } from '../agent/polling.js';
import { Runner } from '../agent/runner.js';
import type { Field } from '../fields.js';
import { Http } from '../http.js';
import { takeLock } from '../lock.js';
import { log, messageOf, startLog } from '../log.js';
import { positiveNumber } from './options.js';

interface Options {
  readonly config: string;
  readonly interval: number;
  readonly once?: boolean;
  readonly verbose?: boolean;
}

/** Few, since the next round tries again. */
const ATTEMPTS = 4;

async function round(poll: () => Promise<Field>, runner: Runner): Promise<{ wasBusy: boolean; hasFailed: boolean }> {
  const result = { wasBusy: false, hasFailed: false };
  function report(error: unknown): undefined {
    log(messageOf(error));
    result.hasFailed = true;
  }
  const deployments = await poll()
    .then((metadata) => metadata.at('deployments').items())
    .catch(report);
  for (const deployment of deployments ?? []) if (await runner.advance(deployment).catch(report)) result.wasBusy = true;
  return result;
}

export const convectAgent = new Command('convect-agent')
  .description("Poll for this server's software deployments, run each once, and signal its outputs")
  .option('-c, --config <file>', "a transport to use in place of the user data's", '/etc/os-collect-config.conf')
  .option('-i, --interval <seconds>', 'the longest time between polls', positiveNumber, 30)
  .option('--once', 'poll once and exit')
  .option('-v, --verbose', 'log each request and program')
  .action(async ({ config, interval, once, verbose }: Options) => {
    startLog('convect-agent', verbose);
    const http = new Http({ attempts: ATTEMPTS });
    const poll = pollerOf(config, http);
    if (!poll) return log(`Nothing to poll: neither the user data nor ${config} names a transport`);
    using lock = await takeLock('convect-agent');
    if (!lock) throw new Error('convect-agent is running already.');
    const runner = new Runner(http);
    if (once) {
      process.exitCode = (await round(poll, runner)).hasFailed ? 1 : 0;
      return;
    }
    // One deployment is often followed by another, so polls are quick after work and then slow down.
    for (let seconds = 0.5; ; ) {
      seconds = Math.min(interval, (await round(poll, runner)).wasBusy ? 1 : seconds * 2);
      await sleep(seconds * 1000);
    }
  });
