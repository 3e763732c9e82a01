import { parseJson, type Value } from '../../template/index.js';
import type { Call, Route } from '../route.js';
import { STACK } from './format.js';
import * as shapes from './shapes.js';

async function abandon(call: Call): Promise<Value> {
  const { run, stack } = call;
  const { deletedAt } = await call.record({ orDeleted: true });
  return parseJson(
    deletedAt === null ? (await run('abandon', { stack })).document : await run('getAbandonDocument', { stack }),
  );
}

export const abandonRoute: Route = {
  method: 'DELETE',
  path: `${STACK}/abandon`,
  summary: 'Forgets a stack, leaves its resources and describes them. A repeated call gives the same document',
  replies: { 200: shapes.EXPORT },
  role: 'member',
  handle: abandon,
};
