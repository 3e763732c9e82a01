// Creates that the cloud never clearly answered. Each outlasts its instance, since the cloud may carry it out later.
import { type Connection, openJson } from './connection.js';

/** Only the engine knows their form. A batch writes them. */
export async function listDoubts<Doubt>(connection: Connection, rootId: string): Promise<Doubt[]> {
  const rows = await connection.db.selectFrom('doubts').select('body').where('rootId', '=', rootId).execute();
  // A damaged one must not keep its stack from being deleted.
  return rows.filter(({ body }) => connection.cipher.canOpen(body)).map(({ body }) => openJson(connection, body));
}
