import { StackInspector } from '../../runtime/stack-inspector.js';
import { accessOf } from '../commands.js';
import type { Route } from '../route.js';
import { listOf, object } from '../schema.js';

export const inspectRoute: Route = {
  method: 'GET',
  path: '/inspect/:id/:resource',
  summary: 'Shows a resource at any depth by its path, with secrets masked, and where its template defines it',
  role: 'reader',
  replies: { 200: object({ properties: listOf(), attributes: listOf(), events: listOf() }) },
  handle: (call) =>
    new StackInspector(call.runtime, accessOf(call)).resource(call.parameter('id'), call.parameter('resource')),
};
