// The OpenAPI document, made from the route table.
import { STATUS_CODES } from 'node:http';
import { type Schema, text } from '../app/schema.js';
import { RELEASE } from './heat/about.js';
import { FAULT } from './heat/shapes.js';
import type { Route } from './route.js';

const json = (schema: Schema): object => ({ content: { 'application/json': { schema } } });

function operationOf({ summary, role, path, query = [], body, replies }: Route): object {
  const inPath = ['project', ...(path.match(/(?<=:)\w+/g) ?? [])];
  const responses = Object.entries(replies).map(([status, schema]) => [
    status,
    { description: STATUS_CODES[status], ...(schema && json(schema)) },
  ]);
  return {
    summary,
    description: `Needs the role ${role}.`,
    parameters: [
      ...inPath.map((name) => ({ name, in: 'path', required: true, schema: text() })),
      ...query.map((name) => ({ name, in: 'query', schema: text() })),
    ],
    requestBody: body && json(body),
    responses: { ...Object.fromEntries(responses), default: { $ref: '#/components/responses/Fault' } },
  };
}

export function openApiDocument(routes: readonly Route[], origin: string): object {
  const paths: Record<string, object> = {};
  for (const route of routes) {
    const path = `/v1/{project}${route.path.replace(/:(\w+)/g, '{$1}')}`;
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operationOf(route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Convect', version: RELEASE, description: "Heat's REST API v1, and the routes behind --server." },
    servers: [{ url: origin }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'apiKey', in: 'header', name: 'X-Auth-Token' } },
      responses: { Fault: { description: 'The request was refused, or failed.', ...json(FAULT) } },
    },
  };
}
