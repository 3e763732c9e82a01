// What the service says of itself: its release, its processes and its template language.
import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import { hostname } from 'node:os';
import { listOf, object, oneOf, text, wrapped } from '../../app/schema.js';
import { functionsOf, templateVersions } from '../../template/index.js';
import { Fault } from '../fault.js';
import type { Route } from '../route.js';
import { heatTime } from './format.js';

export const RELEASE: string = createRequire(import.meta.url)('convect/package.json').version;

const PROCESS_ID = randomUUID();
const REVISION = wrapped('revision', text());

function processDocument(): object {
  return {
    id: PROCESS_ID,
    engine_id: PROCESS_ID,
    binary: 'convect',
    topic: 'engine',
    host: hostname(),
    hostname: hostname(),
    status: 'up',
    report_interval: 0,
    created_at: heatTime(performance.timeOrigin),
    updated_at: heatTime(Date.now()),
    deleted_at: null,
  };
}

export const aboutRoutes: Route[] = [
  {
    method: 'GET',
    path: '/build_info',
    summary: "Gives the service's release",
    role: 'reader',
    replies: { 200: object({ api: REVISION, engine: REVISION }) },
    handle: () => ({ api: { revision: RELEASE }, engine: { revision: RELEASE } }),
  },
  {
    method: 'GET',
    path: '/services',
    summary: 'Describes the process that answers',
    role: 'admin',
    replies: {
      200: wrapped('services', listOf(object({ engine_id: text(), binary: text(), host: text(), status: text() }))),
    },
    handle: () => ({ services: [processDocument()] }),
  },
  {
    method: 'GET',
    path: '/template_versions',
    summary: 'Lists the versions of the template language',
    role: 'reader',
    replies: {
      200: wrapped(
        'template_versions',
        listOf(object({ version: text(), type: oneOf('hot', 'cfn'), aliases: listOf(text()) })),
      ),
    },
    handle: () => ({ template_versions: templateVersions }),
  },
  {
    method: 'GET',
    path: '/template_versions/:version/functions',
    summary: "Lists a version's functions",
    role: 'reader',
    query: ['with_condition_func'],
    replies: { 200: wrapped('template_functions', listOf(object({ functions: text(), description: text() }))) },
    handle(call) {
      const version = call.parameter('version');
      const functions = functionsOf(version, { conditions: call.query.boolean('with_condition_func') });
      if (!functions) throw new Fault(404, 'NotFound', `There is no template version ${version}.`);
      return { template_functions: functions.map(({ name, description }) => ({ functions: name, description })) };
    },
  },
];
