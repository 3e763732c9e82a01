import { configFromRow, configToRow } from '../../engine/index.js';
import { prop, type SoftwareConfig } from '../../plugin/index.js';
import { configProperties } from '../../resources/heat/software-config.js';
import type { SoftwareConfigRow } from '../../store/index.js';
import { conformProperties, MASK, schemasOf, toPlain, type ValueMap } from '../../template/index.js';
import { badRequest, Fault, forbidden } from '../fault.js';
import { type Call, Reply, type Route } from '../route.js';
import { listOf, wrapped } from '../schema.js';
import * as bodies from './bodies.js';
import { heatTime } from './format.js';
import * as shapes from './shapes.js';

const SCHEMAS = schemasOf({ ...configProperties, name: prop.string('Its name.'), config: prop.any('The config.') });

const summaryDocument = ({ id, name, group, createdAt }: Omit<SoftwareConfigRow, 'body'>): object => ({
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

const configDocument = (call: Call, row: SoftwareConfigRow): object => ({
  software_config: { ...shownConfig(call, configFromRow(call.runtime.store, row)), ...summaryDocument(row) },
});

async function requireConfig({ runtime, principal }: Call, id: string): Promise<SoftwareConfigRow> {
  const row = await runtime.store.db.selectFrom('softwareConfigs').selectAll().where('id', '=', id).executeTakeFirst();
  if (row && (row.projectId === principal.projectId || principal.role === 'admin')) return row;
  throw new Fault(404, 'NotFound', `Software config with id ${id} not found`);
}

async function list(call: Call): Promise<object> {
  const { query, principal } = call;
  const [isGlobal, marker, limit] = [query.boolean('global_tenant'), query.text('marker'), query.integer('limit')];
  if (isGlobal && principal.role !== 'admin') throw forbidden("Listing every project's configs needs the role admin.");
  let rows = call.runtime.store.db
    .selectFrom('softwareConfigs')
    .select(['id', 'projectId', 'name', 'group', 'createdAt'])
    .orderBy('createdAt', 'desc')
    .orderBy('id', 'desc');
  if (!isGlobal) rows = rows.where('projectId', '=', principal.projectId);
  if (marker !== undefined) {
    const last = await requireConfig(call, marker);
    rows = rows.where((row) => row(row.refTuple('createdAt', 'id'), '<', row.tuple(last.createdAt, last.id)));
  }
  const found = await (limit === undefined ? rows : rows.limit(limit)).execute();
  return {
    software_configs: found.map((row) => ({ ...summaryDocument(row), ...(isGlobal && { project: row.projectId }) })),
  };
}

async function create(call: Call): Promise<object> {
  const { body, runtime, principal } = call;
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
  const row = configToRow(runtime.store, principal.projectId, config as SoftwareConfig);
  await runtime.store.db.insertInto('softwareConfigs').values(row).execute();
  return configDocument(call, row);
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
    handle: async (call) => configDocument(call, await requireConfig(call, call.parameter('config'))),
  },
  {
    method: 'DELETE',
    path: '/software_configs/:config',
    summary: 'Deletes a software config',
    replies: { 204: null },
    role: 'member',
    async handle(call) {
      const { id, projectId } = await requireConfig(call, call.parameter('config'));
      const users = call.runtime.store.db.selectFrom('deployments').select('id');
      if (await users.where((each) => each.and({ projectId, configId: id })).executeTakeFirst())
        throw new Fault(400, 'InvalidRestrictedAction', `The software config ${id} is in use by a deployment.`);
      await call.runtime.store.db.deleteFrom('softwareConfigs').where('id', '=', id).execute();
      return new Reply(204);
    },
  },
];
