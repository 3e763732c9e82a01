import type { DeploymentChange, DeploymentView } from '../../app/index.js';
import { ANY_MAP, listOf, object, orNull, text, wrapped } from '../../app/schema.js';
import { type Json, toPlain } from '../../template/index.js';
import { badRequest } from '../fault.js';
import { type Call, Reply, type Route } from '../route.js';
import { heatTime } from './format.js';
import * as shapes from './shapes.js';

const ONE = '/software_deployments/:deployment';
const CHANGEABLE = {
  config_id: text(),
  action: text(),
  status: text(),
  status_reason: text(),
  input_values: ANY_MAP,
  output_values: orNull(ANY_MAP),
};
const SHAPE = object({ id: text(), server_id: text(), ...CHANGEABLE, creation_time: text(), updated_time: text() });
const REPLIES = { 200: wrapped('software_deployment', SHAPE) };

function documentOf(row: DeploymentView): object {
  const { id, serverId, configId, action, status, reason, inputValues, outputValues } = row.deployment;
  return {
    id,
    server_id: serverId,
    config_id: configId,
    action,
    status,
    status_reason: reason,
    input_values: inputValues,
    output_values: outputValues,
    creation_time: heatTime(row.createdAt),
    updated_time: heatTime(row.updatedAt) ?? undefined,
  };
}

const shown = (row: DeploymentView): object => ({ software_deployment: documentOf(row) });

function changeIn({ body }: Call): DeploymentChange {
  const values = (name: string): Record<string, Json> | undefined =>
    (toPlain(body.map(name) ?? null) ?? undefined) as Record<string, Json> | undefined;
  return {
    configId: body.text('config_id'),
    action: body.text('action'),
    status: body.text('status'),
    reason: body.text('status_reason'),
    inputValues: values('input_values'),
    outputValues: values('output_values'),
  };
}

async function create(call: Call): Promise<object> {
  const [serverId, configId] = [call.body.text('server_id'), call.body.text('config_id')];
  if (!serverId || !configId) throw badRequest('"server_id" and "config_id" are required.');
  if (serverId.length > 255) throw badRequest('"server_id" is at most 255 characters long.');
  return shown(await call.run('createDeployment', { serverId, configId, change: changeIn(call) }));
}

async function list(call: Call): Promise<object> {
  return {
    software_deployments: (await call.run('listDeployments', { serverId: call.query.text('server_id') })).map(
      documentOf,
    ),
  };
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
      return { metadata: await call.run('getServerConfigs', { serverId: call.parameter('server') }) };
    },
  },
  {
    method: 'GET',
    path: ONE,
    summary: 'Shows a software deployment',
    replies: REPLIES,
    role: 'reader',
    handle: async (call) => shown(await call.run('getDeployment', { id: call.parameter('deployment') })),
  },
  {
    method: 'PUT',
    path: ONE,
    summary: 'Changes a software deployment',
    body: object(CHANGEABLE),
    replies: REPLIES,
    role: 'member',
    async handle(call) {
      return shown(await call.run('updateDeployment', { id: call.parameter('deployment'), change: changeIn(call) }));
    },
  },
  {
    method: 'DELETE',
    path: ONE,
    summary: 'Deletes a software deployment',
    replies: { 204: null },
    role: 'member',
    async handle(call) {
      await call.run('deleteDeployment', { id: call.parameter('deployment') });
      return new Reply(204);
    },
  },
];
