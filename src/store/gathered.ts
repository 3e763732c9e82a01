// A query costs far more than one more row in it, so reads that are asked for at about the same time share one.
import { setImmediate as nextTurn } from 'node:timers/promises';
import DataLoader from 'dataloader';
import pLimit from 'p-limit';

/** Keys that come while this many queries run wait together for the next. So a busy process makes fewer, larger queries. */
const QUERIES_AT_ONCE = 2;

/** `find` gives one result for each key. It starts only after all its keys were asked for, so no result is stale. */
export function gathered<Key, Found>(
  find: (keys: readonly Key[]) => Promise<Found[]>,
  keysAtOnce = 200,
): (key: Key) => Promise<Found> {
  const inTurn = pLimit(QUERIES_AT_ONCE);
  let newest: Promise<Found[]> | undefined;
  function start(keys: readonly Key[]): Promise<Found[]> {
    newest = find(keys);
    return newest;
  }
  async function run(dispatch: () => void): Promise<void> {
    await nextTurn();
    dispatch();
    await Promise.allSettled([newest]);
  }
  const batchScheduleFn = (dispatch: () => void): void => void inTurn(run, dispatch);
  const loader = new DataLoader(start, { cache: false, maxBatchSize: keysAtOnce, batchScheduleFn });
  return (key) => loader.load(key);
}
