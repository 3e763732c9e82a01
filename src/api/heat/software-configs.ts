import { randomUUID } from 'node:crypto';
import { prop, type SoftwareConfig } from '../../plugin/index.js';
import { configProperties } from '../../resources/heat/software-config.js';
import type { ConfigSummary, ProjectRecords } from '../../store/index.js';
import { conformProperties, MASK, schemasOf, toPlain, type ValueMap } from '../../template/index.js';
import { badRequest, Fault, forbidden } from '../fault.js';
import { type Call, Reply, type Route } from '../route.js';
import { listOf, wrapped } from '../schema.js';
import * as bodies from './bodies.js';
import { heatTime } from './format.js';
import * as shapes from './shapes.js';

const SCHEMAS = schemasOf({ ...configProperties, name: prop.string('Its name.'), config: prop.any('The config.') });

const summaryDocument = ({ id, name, group, createdAt }: ConfigSummary): object => ({
  id,
  name,
  group,
  creation_time: heatTime(createdAt),
});

/** A deployment's inputs may hold hidden parameters, and the key that signals it. A reader gets neither. */
export const shownValues = ({ principal }: Call, values: object): object =>
  principal.role === 'reader' ? Object.fromEntries(Object.keys(values).map((name) => [name, MASK])) : values;

export const shownConfig = ({ principal }: Call, config: SoftwareConfig): SoftwareConfig =>
  principal.role === 'reader' && config.inputs.some((input) => 'value' in input)
    ? { ...config, config: MASK, inputs: config.inputs.map((input) => ({ ...input, value: MASK })) }
    : config;

async function requireConfig(call: Call, id: string): Promise<[ProjectRecords, ConfigSummary]> {
  const project = await call.projectWith('softwareConfigs', id);
  const summary = await project.softwareConfigs.summary(id);
  if (summary) return [project, summary];
  throw new Fault(404, 'NotFound', `Software config with id ${id} not found`);
}

async function configDocument(call: Call, id: string): Promise<object> {
  const [{ softwareConfigs }, summary] = await requireConfig(call, id);
  const config = await softwareConfigs.get(id);
  return { software_config: { ...(config && shownConfig(call, config)), ...summaryDocument(summary) } };
}

async function list(call: Call): Promise<object> {
  const { query, principal } = call;
  const [isGlobal, marker, limit] = [query.boolean('global_tenant'), query.text('marker'), query.integer('limit')];
  if (isGlobal && principal.role !== 'admin') throw forbidden("Listing every project's configs needs the role admin.");
  const page = { after: marker === undefined ? undefined : (await requireConfig(call, marker))[1], limit };
  const found = await (isGlobal
    ? call.runtime.store.allProjects.softwareConfigs(page)
    : call.project.softwareConfigs.list(page));
  return {
    software_configs: found.map((row) => ({ ...summaryDocument(row), ...(isGlobal && { project: row.projectId }) })),
  };
}

async function create(call: Call): Promise<object> {
  const { body, project } = call;
  const given: ValueMap = new Map(Object.keys(SCHEMAS).map((name) => [name, body.value(name) ?? null]));
  const { values } = conformProperties(SCHEMAS, given, {
    place: { file: '', path: [] },
    report({ severity, path, message }) {
      if (severity === 'error') throw badRequest(`${path.join('.')}: ${message}`);
    },
  });
  const config = {
    name: null,
    config: null,
    inputs: [],
    outputs: [],
    options: {},
    ...(toPlain(values) as Partial<SoftwareConfig>),
  };
  const id = randomUUID();
  await project.softwareConfigs.add({ ...config, id } as SoftwareConfig);
  return configDocument(call, id);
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
    handle: (call) => configDocument(call, call.parameter('config')),
  },
  {
    method: 'DELETE',
    path: '/software_configs/:config',
    summary: 'Deletes a software config',
    replies: { 204: null },
    role: 'member',
    async handle(call) {
      const [{ deployments, softwareConfigs }, { id }] = await requireConfig(call, call.parameter('config'));
      if ((await deployments.list({ configId: id })).length > 0)
        throw new Fault(400, 'InvalidRestrictedAction', `The software config ${id} is in use by a deployment.`);
      await softwareConfigs.delete(id);
      return new Reply(204);
    },
  },
];
