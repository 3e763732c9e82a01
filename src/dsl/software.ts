// Software on servers: each step is a config and its deployment.

import type { Resource, ResourceOptions } from './declarations.js';
import type { Data, List, Mapping, OneOf, Text } from './inputs.js';
import { knownName, termOf } from './ref.js';
import { currentScope } from './scope.js';
import { callSite, ProgramError } from './site.js';
import { OS } from './types/index.js';

export interface SoftwareStep<Output extends string> {
  /** Its `user_data_format` must be `SOFTWARE_CONFIG`. */
  readonly server: Text;
  /** A script gets them as variables, and a manifest as facts. */
  readonly inputs?: Readonly<Record<string, Data>>;
  /** It writes each to the file `$heat_outputs_path.NAME`. */
  readonly outputs?: readonly Output[];
  /** Steps that must end first. One whose output is used needs no mention. */
  readonly after?: ResourceOptions['depends_on'];
  /** For the hook, such as Puppet's `modulepath`. */
  readonly options?: Mapping;
  readonly actions?: List<OneOf<'CREATE' | 'UPDATE' | 'DELETE' | 'SUSPEND' | 'RESUME'>>;
  readonly signal_transport?: OneOf<'CFN_SIGNAL' | 'TEMP_URL_SIGNAL' | 'HEAT_SIGNAL' | 'NO_SIGNAL'>;
  readonly condition?: ResourceOptions['condition'];
}

/** The deployment. Its attributes are the outputs, and what the hook printed. */
export type Deployed<Output extends string> = Resource<
  Record<Output | 'deploy_stdout' | 'deploy_stderr' | 'deploy_status_code', string>
>;

const INPUT_TYPES = { number: 'Number', boolean: 'Boolean', object: 'Json', texts: 'Json' } as const;

function inputOf([name, value]: [string, Data]): { name: string; type?: 'Number' | 'Boolean' | 'Json' } {
  const term = termOf(value);
  return { name, type: INPUT_TYPES[(term ? term.shape : typeof value) as keyof typeof INPUT_TYPES] };
}

/** The engine would find this only once it has made the server. */
function requireAgent(server: Text): void {
  const [term, site] = [termOf(server), callSite()];
  const draft = term?.kind === 'resource' ? term.owner.resources.get(term.name)?.body : undefined;
  currentScope().root.checks.push(() => {
    if (draft?.type !== OS.Nova.Server.type || termOf(draft.properties)) return;
    const format = draft.properties.user_data_format;
    if (format !== 'SOFTWARE_CONFIG' && !termOf(format))
      throw new ProgramError(`To take software, "${draft.name}" needs user_data_format: 'SOFTWARE_CONFIG'.`, site);
  });
}

function deploy<Output extends string>(
  name: string,
  group: string,
  text: Text,
  { server, inputs, outputs, after, options, actions, signal_transport, condition }: SoftwareStep<Output>,
): Deployed<Output> {
  requireAgent(server);
  const config = OS.Heat.SoftwareConfig(
    `${knownName(name)}-config`,
    {
      group,
      options,
      inputs: inputs && Object.entries(inputs).map(inputOf),
      outputs: outputs?.map((each) => ({ name: each })),
      config: text,
    },
    { condition },
  );
  const properties = { server, config, input_values: inputs, actions, signal_transport };
  return OS.Heat.SoftwareDeployment(name, properties, { depends_on: after, condition }) as Deployed<Output>;
}

/** Runs a script, which starts with `#!`, on a server. */
export const script = <Output extends string = never>(
  name: string,
  step: SoftwareStep<Output> & { readonly run: Text },
): Deployed<Output> => deploy(name, 'script', step.run, step);

/** Applies a Puppet manifest on a server. */
export const puppet = <Output extends string = never>(
  name: string,
  step: SoftwareStep<Output> & { readonly manifest: Text },
): Deployed<Output> => deploy(name, 'puppet', step.manifest, step);
