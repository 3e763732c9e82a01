// `convect cloud check`.

import { Clouds } from '../../clouds/clouds.js';
import { reportOn } from '../../clouds/report.js';
import { findCloudSettings, SECRET_SETTINGS } from '../../openstack/index.js';
import { loadPlugins } from '../../plugin-host/load.js';
import { catalogWith } from '../../registry/catalog.js';
import { locateState } from '../../runtime/runtime.js';
import type { CommonFlags } from '../options.js';
import { CommandFailure, EXIT, notice, print, printable, printJson, printTable } from '../output.js';

/** Settings that Convect does not know may be secrets too, such as another plugin's `api_key`. */
const isSecret = (setting: string): boolean =>
  SECRET_SETTINGS.includes(setting.replace('auth.', '')) ||
  /secret|password|_key$|_token$/.test(setting.replace(/^keep_token$/, ''));

function settingsOf(name: string): { name: string; value: string; source: string }[] {
  const given = findCloudSettings({ name, env: process.env })?.given;
  return [...(given?.values ?? [])].sort().map(([setting, value]) => ({
    name: setting,
    value: isSecret(setting) ? '******' : String(value).replace(/\/\/[^/@]*@/, '//******@'),
    source: String(given?.sourceOf(setting)),
  }));
}

export async function check(flags: CommonFlags): Promise<void> {
  const clouds = new Clouds(locateState(flags).folder, process.env);
  const credential = clouds.configured(flags.cloud) ?? { kind: 'sandbox' };
  if (credential.kind !== 'named')
    notice('Using the sandbox, a simulated cloud. For a real one, give --cloud or set OS_CLOUD.');
  const settings = credential.kind === 'named' ? settingsOf(credential.name) : [];
  // They come first, since they are what explains a failed login.
  if (!flags.json && settings.length > 0) printTable(['SETTING', 'VALUE', 'FROM'], settings.map(Object.values));
  try {
    const session = await clouds.session(credential);
    const report = await reportOn(session, catalogWith(await loadPlugins(flags.plugins))).catch((error) => {
      throw Object.assign(new CommandFailure(error.message, { settings }), { suggestion: error.suggestion });
    });
    const { user, project, roles, region, services, limits } = report;
    const errors = services.flatMap(({ error }) => error ?? []);
    if (errors.length > 0) process.exitCode = EXIT.failed;
    if (flags.json) return printJson({ cloud: session.name, settings, ...report });
    print(
      printable(
        `\nYou are ${user.name} in ${project.name} (${project.id}), with the roles ${roles.join(', ')}. The region is ${region ?? 'unnamed'}.\n`,
      ),
    );
    printTable(
      ['SERVICE', 'STATUS', 'MICROVERSION', 'URL'],
      services.map(({ type, url, microversion, error }) => [type, error ? 'failed' : 'found', microversion, url]),
    );
    print(printable(['', ...errors, ...limits].join('\n')));
  } finally {
    await clouds.close();
  }
}
