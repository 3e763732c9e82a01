// Software configs, and the deployments that give them to servers. They belong to a project, not to a stack.
import { randomUUID } from 'node:crypto';
import { Refusal } from '../../../engine/index.js';
import { type Deployment, prop, type SoftwareConfig } from '../../../plugin/index.js';
import { configProperties } from '../../../resources/heat/software-config.js';
import { deliver } from '../../../resources/software/polling.js';
import type { ConfigSummary, ProjectRecords, StoredDeployment } from '../../../store/index.js';
import { conformProperties, MASK, schemasOf, toPlain, type ValueMap } from '../../../template/index.js';
import { type Context, change, query } from '../../command.js';
import { RequestRefusal } from '../../errors.js';
import { EXACT_MAP } from '../../inputs.js';
import { ownProject } from '../../lookup.js';
import { ANY_MAP, exactly, flag, type Static, text, whole } from '../../schema.js';
import { type Restricted, restricted } from '../../secrets/visibility.js';

export type ConfigView = ConfigSummary;
export type DeploymentView = StoredDeployment;

export interface MarkedConfig {
  readonly summary: ConfigView;
  readonly config: Restricted<SoftwareConfig> | undefined;
}

const CONFIG_SCHEMAS = schemasOf({
  ...configProperties,
  name: prop.string('Its name.'),
  config: prop.any('The config.'),
});

const BY_ID = exactly({ id: text() }, 'id');

const DEPLOYMENT_CHANGE = exactly({
  configId: text(),
  action: text(),
  status: text(),
  reason: text(),
  inputValues: ANY_MAP,
  outputValues: ANY_MAP,
});
export type DeploymentChange = Static<typeof DEPLOYMENT_CHANGE>;

const masked = (values: object): Record<string, string> =>
  Object.fromEntries(Object.keys(values).map((name) => [name, MASK]));

/** A stored config has no secret marks, and may hold hidden parameters and a guest's keys. So a reader gets only its outline. */
function markedConfig(config: SoftwareConfig): Restricted<SoftwareConfig> {
  return restricted(config, () => ({
    ...config,
    config: MASK,
    options: masked(config.options),
    inputs: config.inputs.map((input) => ({
      ...input,
      ...('value' in input && { value: MASK }),
      ...('default' in input && { default: MASK }),
    })),
  }));
}

/** A guest may return anything, in its outputs and in the reason for a failure. */
function markedDeployment(row: StoredDeployment): Restricted<DeploymentView> {
  const { inputValues, outputValues, status, reason } = row.deployment;
  return restricted(row, () => ({
    ...row,
    deployment: {
      ...row.deployment,
      inputValues: masked(inputValues),
      outputValues: outputValues && masked(outputValues),
      reason: status === 'FAILED' ? MASK : reason,
    },
  }));
}

/** The project in which to look for a row. Only an administrator's may be another than their own. */
async function projectWith(
  context: Context,
  table: 'softwareConfigs' | 'deployments',
  id: string,
): Promise<ProjectRecords> {
  const { store, access } = context;
  const projectId = access.role === 'admin' ? await store.allProjects.projectOf(table, id) : undefined;
  return projectId === undefined ? ownProject(context) : store.project(projectId);
}

async function requireConfig({ softwareConfigs }: ProjectRecords, id: string): Promise<ConfigSummary> {
  const summary = await softwareConfigs.summary(id);
  if (!summary) throw new RequestRefusal('no-such-record', `Software config with id ${id} not found`);
  return summary;
}

async function readConfig(project: ProjectRecords, id: string): Promise<MarkedConfig> {
  const summary = await requireConfig(project, id);
  const config = await project.softwareConfigs.get(id);
  return { summary, config: config && markedConfig(config) };
}

async function requireDeployment({ deployments }: ProjectRecords, id: string): Promise<StoredDeployment> {
  const [stored] = await deployments.list({ id });
  if (!stored) throw new RequestRefusal('no-such-record', `Deployment with id ${id} not found`);
  return stored;
}

/** A server that does not poll Convect gets a new copy of its work where it does look. */
async function tellServer({ access }: Context, { deployments }: ProjectRecords, serverId: string): Promise<void> {
  if (await deployments.mailboxOf(serverId)) await deliver((await access.caller()).cloud, deployments, serverId);
}

/** Changes to a project's configs and deployments each read before they write, so they go one at a time. */
function changeSoftware<T>(
  { store }: Context,
  { id }: ProjectRecords,
  work: (project: ProjectRecords) => Promise<T>,
): Promise<T> {
  return store.transaction(`software of ${id}`, (records) => work(records.project(id)));
}

async function saveDeployment(
  project: ProjectRecords,
  before: Deployment,
  given: DeploymentChange,
): Promise<StoredDeployment> {
  const { id: configId } = await requireConfig(project, given.configId || before.configId);
  await project.deployments.save({
    ...before,
    configId,
    action: given.action || before.action,
    status: given.status || before.status,
    reason: given.reason || before.reason,
    inputValues: given.inputValues ?? before.inputValues,
    outputValues: given.outputValues ?? before.outputValues,
  });
  return requireDeployment(project, before.id);
}

/** Gives the deployment that `work` gives, once its server can know of the change. */
async function changeDeployment(
  context: Context,
  project: ProjectRecords,
  work: (project: ProjectRecords) => Promise<StoredDeployment>,
): Promise<Restricted<DeploymentView>> {
  const stored = await changeSoftware(context, project, work);
  await tellServer(context, project, stored.deployment.serverId);
  return markedDeployment(stored);
}

export const softwareCommands = {
  listConfigs: query({
    summary: 'Lists a page of software configs, newest first',
    input: exactly({
      marker: text('The id of the last config of the page before.'),
      limit: whole(),
      allProjects: flag('For an administrator.'),
    }),
    async run(context, { marker, limit, allProjects }): Promise<ConfigView[]> {
      if (allProjects && context.access.role !== 'admin')
        throw new Refusal('forbidden', "Listing every project's configs needs the role admin.");
      const after =
        marker === undefined
          ? undefined
          : await requireConfig(await projectWith(context, 'softwareConfigs', marker), marker);
      return allProjects
        ? context.store.allProjects.softwareConfigs({ after, limit })
        : ownProject(context).softwareConfigs.list({ after, limit });
    },
  }),

  getConfig: query({
    summary: 'Gives a software config',
    input: BY_ID,
    run: async (context, { id }): Promise<MarkedConfig> =>
      readConfig(await projectWith(context, 'softwareConfigs', id), id),
  }),

  createConfig: change({
    summary: 'Stores a software config, which has the properties of OS::Heat::SoftwareConfig and a name',
    input: exactly({ members: EXACT_MAP }, 'members'),
    async run(context, { members }): Promise<MarkedConfig> {
      const given: ValueMap = new Map(Object.keys(CONFIG_SCHEMAS).map((name) => [name, members.get(name) ?? null]));
      const { values } = conformProperties(CONFIG_SCHEMAS, given, {
        place: { file: '', path: [] },
        report({ severity, path, message }) {
          if (severity === 'error') throw new RequestRefusal('malformed', `${path.join('.')}: ${message}`);
        },
      });
      const blank = { name: null, config: null, inputs: [], outputs: [], options: {} };
      const [project, id] = [ownProject(context), randomUUID()];
      await project.softwareConfigs.add({
        ...blank,
        ...(toPlain(values) as Partial<SoftwareConfig>),
        id,
      } as SoftwareConfig);
      return readConfig(project, id);
    },
  }),

  deleteConfig: change({
    summary: 'Deletes a software config that no deployment uses',
    input: BY_ID,
    async run(context, { id }): Promise<void> {
      await changeSoftware(context, await projectWith(context, 'softwareConfigs', id), async (project) => {
        await requireConfig(project, id);
        if ((await project.deployments.list({ configId: id })).length > 0)
          throw new RequestRefusal('in-use', `The software config ${id} is in use by a deployment.`);
        await project.softwareConfigs.delete(id);
      });
    },
  }),

  listDeployments: query({
    summary: "Lists the project's deployments, or one server's",
    input: exactly({ serverId: text() }),
    run: async (context, { serverId }): Promise<Restricted<DeploymentView>[]> =>
      (await ownProject(context).deployments.list(serverId === undefined ? {} : { serverId })).map(markedDeployment),
  }),

  getServerConfigs: query({
    summary: 'Gives the configs that a server has to apply',
    input: exactly({ serverId: text() }, 'serverId'),
    run: async (context, { serverId }): Promise<Restricted<SoftwareConfig>[]> =>
      (await ownProject(context).deployments.configsOf(serverId)).map(markedConfig),
  }),

  getDeployment: query({
    summary: 'Gives a deployment',
    input: BY_ID,
    run: async (context, { id }): Promise<Restricted<DeploymentView>> =>
      markedDeployment(await requireDeployment(await projectWith(context, 'deployments', id), id)),
  }),

  createDeployment: change({
    summary: 'Gives a server a software config',
    input: exactly({ serverId: text(), configId: text(), change: DEPLOYMENT_CHANGE }, 'serverId', 'configId', 'change'),
    run(context, { serverId, configId, change: given }): Promise<Restricted<DeploymentView>> {
      const blank = { action: 'INIT', status: 'COMPLETE', reason: '', inputValues: {}, outputValues: null };
      const fresh = { id: randomUUID(), serverId, configId, ...blank };
      return changeDeployment(context, ownProject(context), (project) => saveDeployment(project, fresh, given));
    },
  }),

  updateDeployment: change({
    summary: 'Changes a deployment',
    input: exactly({ id: text(), change: DEPLOYMENT_CHANGE }, 'id', 'change'),
    async run(context, { id, change: given }): Promise<Restricted<DeploymentView>> {
      return changeDeployment(context, await projectWith(context, 'deployments', id), async (project) =>
        saveDeployment(project, (await requireDeployment(project, id)).deployment, given),
      );
    },
  }),

  deleteDeployment: change({
    summary: 'Deletes a deployment',
    input: BY_ID,
    async run(context, { id }): Promise<void> {
      await changeDeployment(context, await projectWith(context, 'deployments', id), async (project) => {
        const stored = await requireDeployment(project, id);
        await project.deployments.delete(id);
        return stored;
      });
    },
  }),
};
