import { randomUUID } from 'node:crypto';
import type { Deployment } from '../../plugin/index.js';
import { deliver } from '../../resources/software/polling.js';
import type { DeploymentRecords, ProjectRecords, StoredDeployment } from '../../store/index.js';
import { type Json, toPlain } from '../../template/index.js';
import { badRequest, Fault } from '../fault.js';
import { type Call, Reply, type Route } from '../route.js';
import { listOf, mapOf, object, orNull, text, wrapped } from '../schema.js';
import { heatTime } from './format.js';
import * as shapes from './shapes.js';
import { shownConfig, shownValues } from './software-configs.js';

const ONE = '/software_deployments/:deployment';
const CHANGEABLE = {
  config_id: text(),
  action: text(),
  status: text(),
  status_reason: text(),
  input_values: mapOf(),
  output_values: orNull(mapOf()),
};
const SHAPE = object({ id: text(), server_id: text(), ...CHANGEABLE, creation_time: text(), updated_time: text() });
const REPLIES = { 200: wrapped('software_deployment', SHAPE) };

function documentOf(call: Call, row: StoredDeployment): object {
  const { id, serverId, configId, action, status, reason, inputValues, outputValues } = row.deployment;
  return {
    id,
    server_id: serverId,
    config_id: configId,
    action,
    status,
    status_reason: reason,
    input_values: shownValues(call, inputValues),
    output_values: outputValues,
    creation_time: heatTime(row.createdAt),
    updated_time: heatTime(row.updatedAt) ?? undefined,
  };
}

async function requireDeployment(call: Call, id: string): Promise<[ProjectRecords, StoredDeployment]> {
  const project = await call.projectWith('deployments', id);
  const [stored] = await project.deployments.list({ id });
  if (stored) return [project, stored];
  throw new Fault(404, 'NotFound', `Deployment with id ${id} not found`);
}

const shown = async (call: Call, id: string): Promise<object> => ({
  software_deployment: documentOf(call, (await requireDeployment(call, id))[1]),
});

async function tellServer(call: Call, deployments: DeploymentRecords, serverId: string): Promise<void> {
  if (await deployments.mailboxOf(serverId)) await deliver((await call.caller()).cloud, deployments, serverId);
}

async function save(call: Call, project: ProjectRecords, before: Deployment): Promise<object> {
  const { body } = call;
  const { deployments, softwareConfigs } = project;
  const values = (name: string): Record<string, Json> | undefined =>
    toPlain(body.map(name) ?? null) as Record<string, Json>;
  const configId = body.text('config_id') || before.configId;
  if (!(await softwareConfigs.summary(configId)))
    throw new Fault(404, 'NotFound', `Software config with id ${configId} not found`);

  await deployments.save({
    ...before,
    configId,
    action: body.text('action') || before.action,
    status: body.text('status') || before.status,
    reason: body.text('status_reason') || before.reason,
    inputValues: values('input_values') ?? before.inputValues,
    outputValues: values('output_values') ?? before.outputValues,
  });
  await tellServer(call, deployments, before.serverId);
  return shown(call, before.id);
}

function create(call: Call): Promise<object> {
  const [serverId, configId] = [call.body.text('server_id'), call.body.text('config_id')];
  if (!serverId || !configId) throw badRequest('"server_id" and "config_id" are required.');
  if (serverId.length > 255) throw badRequest('"server_id" is at most 255 characters long.');
  const blank = { action: 'INIT', status: 'COMPLETE', reason: '', inputValues: {}, outputValues: null };
  return save(call, call.project, { id: randomUUID(), serverId, configId, ...blank });
}

async function list(call: Call): Promise<object> {
  const serverId = call.query.text('server_id');
  const rows = await call.project.deployments.list(serverId === undefined ? {} : { serverId });
  return { software_deployments: rows.map((row) => documentOf(call, row)) };
}

export const softwareDeploymentRoutes: Route[] = [
  {
    method: 'GET',
    path: '/software_deployments',
    summary: 'Lists software deployments',
    replies: { 200: wrapped('software_deployments', listOf(SHAPE)) },
    role: 'reader',
    query: ['server_id'],
    handle: list,
  },
  {
    method: 'POST',
    path: '/software_deployments',
    summary: 'Gives a server a software config',
    body: object({ server_id: text(), ...CHANGEABLE }, 'server_id', 'config_id'),
    replies: REPLIES,
    role: 'member',
    handle: create,
  },
  {
    method: 'GET',
    path: '/software_deployments/metadata/:server',
    summary: 'Gives the configs that a server has to apply',
    replies: { 200: wrapped('metadata', listOf(shapes.CONFIG)) },
    role: 'reader',
    async handle(call) {
      const { deployments } = call.project;
      return {
        metadata: (await deployments.configsOf(call.parameter('server'))).map((config) => shownConfig(call, config)),
      };
    },
  },
  {
    method: 'GET',
    path: ONE,
    summary: 'Shows a software deployment',
    replies: REPLIES,
    role: 'reader',
    handle: (call) => shown(call, call.parameter('deployment')),
  },
  {
    method: 'PUT',
    path: ONE,
    summary: 'Changes a software deployment',
    body: object(CHANGEABLE),
    replies: REPLIES,
    role: 'member',
    async handle(call) {
      const [project, { deployment }] = await requireDeployment(call, call.parameter('deployment'));
      return save(call, project, deployment);
    },
  },
  {
    method: 'DELETE',
    path: ONE,
    summary: 'Deletes a software deployment',
    replies: { 204: null },
    role: 'member',
    async handle(call) {
      const [{ deployments }, { deployment }] = await requireDeployment(call, call.parameter('deployment'));
      const { id, serverId } = deployment;
      await deployments.delete(id);
      await tellServer(call, deployments, serverId);
      return new Reply(204);
    },
  },
];
