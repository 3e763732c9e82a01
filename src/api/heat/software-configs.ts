import type { ConfigView, ResultOf } from '../../app/index.js';
import { listOf, wrapped } from '../../app/schema.js';
import { type Call, Reply, type Route } from '../route.js';
import * as bodies from './bodies.js';
import { heatTime } from './format.js';
import * as shapes from './shapes.js';

const summaryDocument = ({ id, name, group, createdAt }: ConfigView): object => ({
  id,
  name,
  group,
  creation_time: heatTime(createdAt),
});

const configDocument = ({ config, summary }: ResultOf<'getConfig'>): object => ({
  software_config: { ...config, ...summaryDocument(summary) },
});

async function list({ query, run }: Call): Promise<object> {
  const allProjects = query.boolean('global_tenant');
  const found = await run('listConfigs', { allProjects, marker: query.text('marker'), limit: query.integer('limit') });
  return {
    software_configs: found.map((row) => ({ ...summaryDocument(row), ...(allProjects && { project: row.projectId }) })),
  };
}

async function create({ body, run }: Call): Promise<object> {
  return configDocument(
    await run('createConfig', { members: new Map(body.names.map((name) => [name, body.value(name) ?? null])) }),
  );
}

export const softwareConfigRoutes: Route[] = [
  {
    method: 'GET',
    path: '/software_configs',
    summary: 'Lists software configs',
    replies: { 200: wrapped('software_configs', listOf(shapes.CONFIG)) },
    role: 'reader',
    query: ['limit', 'marker', 'global_tenant'],
    handle: list,
  },
  {
    method: 'POST',
    path: '/software_configs',
    summary: 'Stores a software config',
    body: bodies.NEW_CONFIG,
    replies: { 200: wrapped('software_config', shapes.CONFIG) },
    role: 'member',
    handle: create,
  },
  {
    method: 'GET',
    path: '/software_configs/:config',
    summary: 'Shows a software config',
    replies: { 200: wrapped('software_config', shapes.CONFIG) },
    role: 'reader',
    handle: async (call) => configDocument(await call.run('getConfig', { id: call.parameter('config') })),
  },
  {
    method: 'DELETE',
    path: '/software_configs/:config',
    summary: 'Deletes a software config',
    replies: { 204: null },
    role: 'member',
    async handle(call) {
      await call.run('deleteConfig', { id: call.parameter('config') });
      return new Reply(204);
    },
  },
];
