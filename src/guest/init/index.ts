// AWS::CloudFormation::Init.
import type { Field } from '../fields.js';
import type { Http } from '../http.js';
import { log } from '../log.js';
import { groups, users } from './accounts.js';
import { commands } from './commands.js';
import { configsOf } from './config-sets.js';
import { downloadsWith } from './downloads.js';
import { files } from './files.js';
import { packages } from './packages.js';
import { services } from './services.js';
import { sources } from './sources.js';
import type { Changes, Section, Step } from './step.js';

export interface PlannedConfig {
  readonly name: string;
  readonly steps: readonly Step[];
}

export const INIT_KEY = 'AWS::CloudFormation::Init';

/** In the order in which they run. */
const SECTIONS: Readonly<Record<string, Section>> = { packages, groups, users, sources, files, commands, services };

/** Checks all that will run, and changes nothing. */
export function planInit(metadata: Field, setNames: readonly string[], http: Http): PlannedConfig[] {
  const init = metadata.at(INIT_KEY);
  if (init.isAbsent) init.refuse('does not exist');
  const downloads = downloadsWith(http, metadata.at('AWS::CloudFormation::Authentication'));
  return configsOf(init, setNames).map((name) => {
    const config = init.at(name);
    if (config.isAbsent) config.refuse('does not exist');
    for (const [key, { path }] of config.entries())
      if (!Object.hasOwn(SECTIONS, key)) log(`Ignoring ${path}: the sections are ${Object.keys(SECTIONS).join(', ')}`);
    return { name, steps: Object.entries(SECTIONS).flatMap(([key, section]) => section(config.at(key), downloads)) };
  });
}

export async function applyInit(plan: readonly PlannedConfig[]): Promise<void> {
  for (const { name, steps } of plan) {
    log(`Config ${name}`);
    const changed = new Set<string>();
    const changes: Changes = {
      add: (...key) => changed.add(JSON.stringify(key)),
      has: (...key) => changed.has(JSON.stringify(key)),
    };
    for (const step of steps) await step(changes);
  }
}
