// The registry of published templates.

import { anything, flag, listOf, mapOf, object, oneOf, text } from '../app/schema.js';
import { SCOPES } from '../registry/registry.js';
import { badRequest } from './fault.js';
import { submissionOf } from './heat/submission.js';
import { type Call, Reply, type Route } from './route.js';

const about = {
  name: text(),
  type: text(),
  scope: oneOf(...SCOPES, 'builtin'),
  default: flag('It is in force for its type, for the caller.'),
};
const TEMPLATE = '/templates/:template';

async function publish(call: Call): Promise<Reply> {
  const { body } = call;
  const [name, type] = [body.text('name'), body.text('type')];
  if (name === undefined || type === undefined) throw badRequest('"name" and "type" are required.');
  const options = {
    type,
    scope: body.oneOf('scope', SCOPES),
    default: body.boolean('default'),
    replace: body.boolean('replace'),
  };
  const input = await call.run('gatherSubmission', { submission: await submissionOf(call) });
  return new Reply(201, { template: await call.run('publish', { name, input, ...options }) });
}

export const registryRoutes: Route[] = [
  {
    method: 'GET',
    path: '/templates',
    summary: 'Lists the published templates that the caller can see',
    role: 'reader',
    query: ['type'],
    replies: { 200: object({ templates: listOf(object(about)) }) },
    handle: async (call) => ({ templates: await call.run('listTemplates', { type: call.query.text('type') }) }),
  },
  {
    method: 'POST',
    path: '/templates',
    summary: 'Publishes a template for a type',
    role: 'member',
    body: object({
      ...about,
      replace: flag('Take the place of the template that has this name.'),
      template: anything('Text or a map.'),
      template_url: text(),
      files: mapOf(text()),
    }),
    replies: { 201: object({ template: object(about) }) },
    handle: publish,
  },
  {
    method: 'GET',
    path: TEMPLATE,
    summary: 'Shows a published template with its files',
    role: 'reader',
    query: ['scope'],
    replies: {
      200: object({
        template: object({ ...about, template: text('Its name among the files.'), files: mapOf(text()) }),
      }),
    },
    handle: async (call) => ({
      template: await call.run('showTemplate', {
        name: call.parameter('template'),
        scope: call.query.oneOf('scope', SCOPES),
      }),
    }),
  },
  {
    method: 'DELETE',
    path: TEMPLATE,
    summary: 'Unpublishes a template',
    role: 'member',
    query: ['scope'],
    replies: { 204: null },
    async handle(call) {
      await call.run('unpublish', { name: call.parameter('template'), scope: call.query.oneOf('scope', SCOPES) });
      return new Reply(204);
    },
  },
];
