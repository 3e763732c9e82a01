import { isDeepStrictEqual } from 'node:util';
import {
  type AdoptContext,
  type Attribute,
  type Change,
  type Context,
  defineResource,
  GIVE_GUEST_ADDRESS,
  type Handlers,
  isJsonMap,
  isUnknown,
  type Json,
  NO_GUEST_ADDRESS,
  type ReadContext,
} from '../../plugin/index.js';
import { withSecrets } from '../shared/secrets.js';
import { deploy, deploymentId, hasFailed, STANDARD_OUTPUTS, sourceOf, undeploy } from './deploying.js';
import { deploymentProperties, type Properties, structuredProperties } from './deployment-properties.js';
import { runsFor, type Source } from './derived-config.js';
import { jsonIn } from './handover.js';
import { checkSignalTransport } from './transports.js';

/** Its config, and what must be known of that without reading it. */
async function sourced(context: ReadContext<Properties>): Promise<[Source, Record<string, string[]>]> {
  const source = await sourceOf(context);
  if (!source) throw new Error(`There is no software config with the id ${context.properties.config}.`);
  const replacing = source.inputs.flatMap(({ name, replace_on_change }) => (replace_on_change ? String(name) : []));
  const outputs = source.outputs.map(({ name }) => String(name));
  return [source, { replacing, outputs }];
}

async function act(context: Context<Properties>, action: string): Promise<void> {
  const [source, data] = await sourced(context);
  await context.record({ physicalId: deploymentId(context), data });
  await deploy(context, action, source);
}

/** Nothing is published, so that the guest runs nothing again. Its record holds the outputs. */
async function adopt(context: AdoptContext<Properties>): Promise<void> {
  const { inherited, properties } = context;
  const [source, data] = await sourced(context);
  context.keep(data);
  const outputValues = jsonIn(inherited.data.output_values) ?? inherited.attributes.output_values;
  if (outputValues === undefined && properties.signal_transport !== 'NO_SIGNAL')
    context.notice('the outputs that its guest gave were not recovered, and are null until it runs again.');
  const state = { action: 'CREATE', status: 'COMPLETE', reason: 'Adopted', inputValues: properties.input_values ?? {} };
  const place = { id: deploymentId(context), serverId: properties.server, configId: context.marker };
  if (runsFor('CREATE', source, properties) || isJsonMap(outputValues))
    context.keepDeployment({ ...place, ...state, outputValues: isJsonMap(outputValues) ? outputValues : null });
}

async function create(context: Context<Properties>): Promise<void> {
  const server = context.sibling(context.properties.server);
  const { user_data_format: format = 'SOFTWARE_CONFIG', software_config_transport: transport } =
    server?.properties ?? {};
  if (format !== 'SOFTWARE_CONFIG')
    throw new Error(`The server "${server?.name}" takes deployments only with the user_data_format SOFTWARE_CONFIG.`);
  const pollsConvect = transport === 'POLL_SERVER_CFN' || transport === 'POLL_SERVER_HEAT';
  if (pollsConvect && !(await context.guestsCanReport())) throw new Error(`${NO_GUEST_ADDRESS} ${GIVE_GUEST_ADDRESS}`);
  await act(context, 'CREATE');
}

function output(name: string, description?: string): Attribute<Properties> {
  return {
    kind: description === undefined ? undefined : 'string',
    description,
    // A guest may print or return anything, such as a password that it made up.
    secret: name !== 'deploy_status_code',
    freshness: 'live',
    async fetch(context) {
      const { deployments, data } = context;
      const values = (await deployments.get(deploymentId(context)))?.outputValues ?? {};
      if (Object.hasOwn(values, name)) return values[name];
      if ([...STANDARD_OUTPUTS, ...((data.outputs ?? []) as string[])].includes(name)) return null;
      throw new Error(`The deployment's config has no output "${name}".`);
    },
  };
}

const handlers = {
  attributes: {
    deploy_stdout: output('deploy_stdout', 'What the hook printed.'),
    deploy_stderr: output('deploy_stderr', 'What it printed as errors.'),
    deploy_status_code: output('deploy_status_code', 'Its exit status.'),
  },
  otherAttribute: (name: string) => output(name),
  ...({
    check: (context) => checkSignalTransport(context, 'signal_transport', context.properties.signal_transport),
    replaceOn({ input_values: next }, { previous }: Pick<Change<Properties>, 'previous'>, data) {
      const differs = (name: string): boolean =>
        isUnknown(next) ||
        !isDeepStrictEqual((next as Record<string, unknown> | undefined)?.[name], previous.input_values?.[name]);
      return ((data.replacing ?? []) as string[]).some(differs) ? ['input_values'] : [];
    },
    create,
    update: (context) => act(context, 'UPDATE'),
    suspend: (context) => act(context, 'SUSPEND'),
    resume: (context) => act(context, 'RESUME'),
    delete: undeploy,
    handover: {
      asksHeat: ['output_values'],
      adopt,
      abandon: async (context) => ({
        output_values: JSON.stringify((await context.deployments.get(deploymentId(context)))?.outputValues),
      }),
    },
    async read(context) {
      const { deployments, properties } = context;
      const found = await deployments.get(deploymentId(context));
      return {
        id: deploymentId(context),
        server_id: properties.server,
        config_id: found?.configId,
        action: found?.action,
        status: found?.status,
        status_reason: found?.reason,
        ...withSecrets(found?.outputValues ?? undefined, (name) => name !== 'deploy_status_code'),
      };
    },
    signal: {
      check(_state, payload) {
        if (payload !== null && !isJsonMap(payload)) throw new Error('A signal must be a JSON object.');
      },
      receive({ data, set, physicalId }, payload) {
        if (!data.isAwaited) return 'The deployment is not in progress, so the signal changes nothing.';
        const answer = (payload ?? {}) as Record<string, Json>;
        set({ answer, isAwaited: undefined });
        return `deployment ${physicalId} ${hasFailed(answer) ? 'failed' : 'succeeded'}`;
      },
    },
  } satisfies Handlers<Properties>),
};

export const softwareDeployment = defineResource({
  type: 'OS::Heat::SoftwareDeployment',
  description:
    "Applies a software config on a server, and waits for its outputs. Each of the config's outputs is an attribute.",
  properties: deploymentProperties,
  ...handlers,
});

export const structuredDeployment = defineResource({
  type: 'OS::Heat::StructuredDeployment',
  description: 'A software deployment that also puts the values of inputs into a structured config.',
  properties: { ...deploymentProperties, ...structuredProperties },
  ...handlers,
});
