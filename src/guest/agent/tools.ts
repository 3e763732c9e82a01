// The built-in hooks. Each takes the options that the hook of the same name in heat-agents takes.
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { writePrivate } from '../disk.js';
import { asText, type Field, parseJson } from '../fields.js';
import { INIT_KEY } from '../init/index.js';
import { type Outcome, run } from '../programs.js';
import { toolCommand } from '../self.js';
import type { Deployment } from './deployment.js';

export interface Workplace {
  /** The tool's working folder. */
  readonly cwd: string;
  /** With a dot and an output's name, the file that the config writes that output to. */
  readonly outputsPath: string;
}

type Tool = (deployment: Deployment, workplace: Workplace) => Promise<Outcome>;

const HIERA_FOLDER = '/etc/puppet/hieradata';
const PUPPET_LOGS = '/var/log/puppet';
const PUPPET_MADE_CHANGES = 2;

function environment(variables: Record<string, unknown>, prefix = ''): NodeJS.ProcessEnv {
  const added = Object.entries(variables).map(([name, value]) => [prefix + name, asText(value)]);
  return { ...process.env, ...Object.fromEntries(added) };
}

/** `flags` gives the flag for each option. */
function flagsOf(options: Field, flags: Record<string, string>): string[] {
  return Object.entries(flags).flatMap(([option, flag]) => {
    const value = options.at(option).texts().join(',');
    return value ? [`${flag}=${value}`] : [];
  });
}

function saved(folder: string, name: string, content: unknown, mode?: number): string {
  writePrivate(join(folder, name), asText(content), mode);
  return join(folder, name);
}

const structured = (config: unknown): unknown =>
  typeof config === 'string' ? parseJson(config, 'The config') : config;

const script: Tool = ({ id, config, inputs }, { cwd, outputsPath }) =>
  run([saved(cwd, id, config, 0o700)], { cwd, env: environment({ ...inputs, heat_outputs_path: outputsPath }) });

const ansible: Tool = ({ id, config, inputs, options }, { cwd, outputsPath }) => {
  const variables = saved(cwd, `${id}_variables.json`, {
    heat_config_id: id,
    ...inputs,
    heat_outputs_path: outputsPath,
  });
  const [inventory, plugins] = ['inventory', 'callback_plugins'].map((key) => options.at(key).optionalText());
  const hosts = inventory ? ['-i', resolve(cwd, inventory)] : ['-i', 'localhost,', '--connection=local'];
  const flags = flagsOf(options, { tags: '--tags', skip_tags: '--skip-tags', modulepath: '--module-path' });
  const playbook = saved(cwd, `${id}_playbook.yaml`, config);
  const env = environment(plugins ? { ANSIBLE_CALLBACK_PLUGINS: plugins } : {});
  return run(['ansible-playbook', ...hosts, ...flags, '--extra-vars', `@${variables}`, playbook], { cwd, env });
};

const puppet: Tool = async ({ id, name, config, inputs, options }, { cwd, outputsPath }) => {
  const facts: Record<string, unknown> = options.at('enable_facter').flag() === false ? {} : { ...inputs };
  facts.heat_outputs_path = outputsPath;
  if (options.at('enable_hiera').flag()) {
    saved(HIERA_FOLDER, `heat_config_${name.replaceAll('/', '_')}.json`, inputs);
    facts.deploy_config_name = name;
  }
  const levels = ['debug', 'verbose'].filter((level) => options.at(`enable_${level}`).flag());
  if (levels.length > 0) mkdirSync(PUPPET_LOGS, { recursive: true, mode: 0o750 });
  const flags = [
    ...['--color=false', '--detailed-exitcodes', '--logdest=console'],
    ...flagsOf(options, { modulepath: '--modulepath', tags: '--tags' }),
    ...levels.flatMap((level) => [`--${level}`, `--logdest=${PUPPET_LOGS}/heat-${level}.log`]),
  ];
  const manifest = saved(cwd, `${id}.pp`, config);
  const outcome = await run(['puppet', 'apply', ...flags, manifest], { cwd, env: environment(facts, 'FACTER_') });
  return outcome.code === PUPPET_MADE_CHANGES ? { ...outcome, code: 0 } : outcome;
};

const chef: Tool = async ({ id, config, inputs, options }, { cwd, outputsPath }) => {
  const repository = options.at('kitchen').optionalText();
  const kitchen = resolve(cwd, options.at('kitchen_path').optionalText() ?? 'kitchen');
  if (repository && inputs.deploy_action === 'UPDATE') rmSync(kitchen, { recursive: true, force: true });
  if (repository && !existsSync(join(kitchen, '.git'))) {
    const clone = await run(['git', 'clone', '--', repository, kitchen]);
    if (clone.code !== 0) return clone;
  }
  const { environment: chefEnvironment, ...given } = inputs;
  const settings = Object.entries({
    cookbook_path: join(kitchen, 'cookbooks'),
    role_path: join(kitchen, 'roles'),
    environment_path: join(kitchen, 'environments'),
    node_path: join(cwd, 'node'),
    environment: asText(chefEnvironment),
  });
  const lines = settings
    .filter(([, value]) => value)
    .map(([key, value]) => `${key} '${value.replace(/['\\]/g, '\\$&')}'\n`);
  const attributes = Object.fromEntries(Object.entries(given).filter(([key]) => !key.startsWith('deploy_')));
  const node = saved(cwd, `${id}.json`, { ...attributes, run_list: structured(config) });
  const words = ['chef-client', '--local-mode', '--config', saved(cwd, 'client.rb', lines.join('')), '-j', node];
  return run(words, { cwd, env: environment({ heat_outputs_path: outputsPath }) });
};

const cfnInit: Tool = ({ config }, { cwd, outputsPath }) =>
  run(toolCommand('cfn-init', '-'), {
    cwd,
    env: environment({ heat_outputs_path: outputsPath }),
    input: JSON.stringify({ [INIT_KEY]: structured(config) }),
  });

export const TOOLS: ReadonlyMap<string, Tool> = new Map(
  Object.entries({ script, ansible, puppet, chef, 'cfn-init': cfnInit }),
);
