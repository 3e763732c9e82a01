import { type Database, getOperation, type RootRow, type Store, startOperation, writeBlobs } from '../store/index.js';
import { EMPTY_GOAL, packGoal } from './goal.js';
import { type OperationRequest, sealRequest } from './request.js';

/** Inside a transaction: returns to the last goal that was reached, or to nothing if none ever was. */
export async function startRollback(
  store: Store,
  db: Database,
  root: RootRow,
  userName: string,
  { credential, region }: OperationRequest,
): Promise<void> {
  const empty = packGoal(store, EMPTY_GOAL);
  const settled = root.settled === null ? undefined : await getOperation(db, root.id, root.settled);
  if (!settled) await writeBlobs(store, db, root.id, empty.blobs);
  const { goalId, description, parameters } = settled ?? {
    goalId: empty.id,
    description: 'No description',
    parameters: '{}',
  };
  const request = sealRequest(store, { credential, region });
  await startOperation(db, root, { action: 'ROLLBACK', goalId, description, parameters, userName, request });
}
