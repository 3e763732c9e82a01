// The command line's way to a live Heat. It uses the user's own login, even with `--server`.

import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { LiveHeat, maskedParameters, retainingPatch, unmask } from '../../heat-client/live-heat.js';
import { connect, findCloudConfig } from '../../openstack/index.js';
import { loadPlugins } from '../../plugin-host/load.js';
import { catalogWith } from '../../registry/catalog.js';
import { stringifyJson } from '../../template/index.js';
import type { CommonFlags } from '../options.js';
import { CommandFailure, printable } from '../output.js';

export interface HeatFlags extends CommonFlags {
  readonly heatUrl?: string;
}

/** Gives `undefined` if the cloud has no Heat. */
export async function withHeat<T>(
  { cloud, heatUrl }: HeatFlags,
  work: (heat: LiveHeat) => Promise<T>,
): Promise<T | undefined> {
  if (heatUrl && !(/^https?:\/\//.test(heatUrl) && URL.canParse(heatUrl)))
    throw new Error(`--heat-url needs an http or https URL, not "${heatUrl}".`);
  const { env } = process;
  const isBuiltIn = (cloud ?? env.OS_CLOUD) === 'sandbox' && !heatUrl;
  const config = isBuiltIn ? undefined : findCloudConfig({ name: cloud, env });
  if (!config) return undefined;
  const session = connect(heatUrl ? { ...config, orchestration_endpoint_override: heatUrl } : config);
  try {
    return (await session.hasService('orchestration'))
      ? await work(new LiveHeat(session.service('orchestration')))
      : undefined;
  } finally {
    await session.close();
  }
}

async function askUnseen(question: string): Promise<string> {
  process.stderr.write(printable(question));
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: nowhere, terminal: true });
  const closed = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
  const answer = await Promise.race([terminal.question('').catch(() => undefined), closed]);
  terminal.close();
  process.stderr.write('\n');
  if (answer === undefined) throw new CommandFailure('Nothing was changed.');
  return answer;
}

export interface HeatStack {
  readonly document: string;
  /** Those that are left to give with the document. */
  readonly parameters: Record<string, string>;
  readonly url: string;
  /** Has Heat retain every resource. */
  readonly patch: string;
}

/** Hidden values come from those given, or else from the terminal, unless the user's environment files may have them. */
export async function readFromHeat(
  name: string,
  flags: HeatFlags & { parameter?: Record<string, string>; environment?: string[] },
): Promise<HeatStack> {
  const catalog = catalogWith(await loadPlugins(flags.plugins));
  const [document, url] =
    (await withHeat(flags, async (heat) => {
      const read = await heat.document(catalog, name);
      return [read, await heat.urlOf(read)] as const;
    })) ?? [];
  if (!document || !url)
    throw new Error('There is no Heat to read. Give --cloud for a cloud whose catalog has one, or add --heat-url.');
  const given = new Map(Object.entries(flags.parameter ?? {}));
  const masked = maskedParameters(document);
  const missing = flags.environment ? [] : masked.filter((each) => !given.has(each));
  if (missing.length > 0 && !(process.stdin.isTTY && process.stderr.isTTY)) {
    const how = missing.map((each) => `-P ${each}=VALUE`).join(' ');
    throw new CommandFailure(`Heat does not show hidden parameters. Nothing was changed: add ${how}.`, {
      missing_parameters: missing,
    });
  }
  for (const each of missing)
    given.set(each, await askUnseen(`Heat does not show the hidden parameter ${each}. Its value: `));
  for (const each of masked.filter((hidden) => given.has(hidden))) {
    unmask(document, each, given.get(each) ?? '');
    given.delete(each);
  }
  return {
    document: stringifyJson(document),
    parameters: Object.fromEntries(given),
    url,
    patch: stringifyJson(retainingPatch(document)),
  };
}
