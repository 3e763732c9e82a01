// The config that a guest gets for one action: the source, with values for its inputs and the way to report.
import { type Context, isJsonMap, type Json, type SoftwareConfig } from '../../plugin/index.js';
import { COMPONENT } from './configs.js';
import type { Properties } from './deployment-properties.js';
import { putObject } from './temp-urls.js';
import { loginOf, openSignalContainer, SIGNAL_OBJECT } from './transports.js';

export type Source = Omit<SoftwareConfig, 'id'>;
type Inputs = Record<string, Json | undefined>;

export const NO_CONFIG: Source = {
  name: null,
  group: 'Heat::Ungrouped',
  config: '',
  inputs: [],
  outputs: [],
  options: {},
};

export function runsFor(action: string, { group, config }: Source, { actions }: Properties): boolean {
  const parts = group === COMPONENT && isJsonMap(config) ? config.configs : undefined;
  if (!Array.isArray(parts)) return actions.includes(action);
  return parts.some((part) => isJsonMap(part) && Array.isArray(part.actions) && part.actions.includes(action));
}

async function reportingInputs(context: Context<Properties>): Promise<Inputs> {
  const transport = context.properties.signal_transport;
  if (transport === 'CFN_SIGNAL') return { signal_id: context.guest.signedUrl('signal'), signal_verb: 'POST' };
  if (transport === 'HEAT_SIGNAL') return loginOf(context);
  if (transport !== 'TEMP_URL_SIGNAL') return {};
  const url = await openSignalContainer(context, false);
  // In place of the answer to the action before. It is not JSON, so it is no signal.
  await putObject(context.cloud, { container: String(context.data.container), object: SIGNAL_OBJECT }, 'in progress');
  return { signal_id: url, signal_verb: 'PUT' };
}

function withInputs(config: Json, values: ReadonlyMap<unknown, Json | undefined>, properties: Properties): Json {
  if (Array.isArray(config)) return config.map((item) => withInputs(item, values, properties));
  if (!isJsonMap(config)) return config;
  const members = Object.entries(config);
  const [key, name] = members[0] ?? [];
  if (members.length !== 1 || key !== properties.input_key || typeof name !== 'string')
    return Object.fromEntries(members.map(([each, member]) => [each, withInputs(member, values, properties)]));
  if (properties.input_values_validate === 'STRICT' && !values.has(name))
    throw new Error(`The config asks for the input "${name}", which the deployment does not have.`);
  return values.get(name) ?? null;
}

export async function derivedConfig(context: Context<Properties>, action: string, source: Source): Promise<Source> {
  const { properties, stack } = context;
  const given = new Map(Object.entries(properties.input_values ?? {}));
  const declared = new Set(source.inputs.map(({ name }) => name));
  const own: Inputs = {
    server_id: properties.server,
    action,
    stack_id: `${stack.name}/${stack.id}`,
    resource_name: context.name,
    signal_transport: properties.signal_transport,
    ...(await reportingInputs(context)),
  };
  const plain = (name: string, value: Json | undefined): Inputs => ({ name, type: 'String', value });
  const inputs: Inputs[] = [
    ...source.inputs.map((input) => ({
      ...input,
      value: (given.has(String(input.name)) ? given.get(String(input.name)) : input.default) ?? null,
    })),
    ...[...given].filter(([name]) => !declared.has(name)).map(([name, value]) => plain(name, value)),
    ...Object.entries(own)
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => plain(`deploy_${name}`, value)),
  ];
  const values = new Map(inputs.map(({ name, value }) => [name, value]));
  return {
    name: properties.name || source.name || context.defaultName(),
    group: source.group,
    config:
      properties.input_key === undefined ? (source.config ?? '') : withInputs(source.config || {}, values, properties),
    inputs,
    outputs: source.outputs,
    options: source.options,
  };
}
