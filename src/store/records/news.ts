// What an owner looks for every so often. A process may own hundreds of stacks, so one query serves many.
import type { Connection } from './connection.js';

export interface News {
  readonly fence: number;
  /** The number of the operation that is to run now. */
  readonly operation: number;
  /** The sequence number of the newest message in the inbox, or 0. */
  readonly lastMessage: number;
}

/** One for each root stack. */
export async function newsOf({ db }: Connection, rootIds: readonly string[]): Promise<(News | undefined)[]> {
  const rows = await db
    .selectFrom('roots')
    .select(['id', 'fence', 'operation', 'scaling'])
    .select(({ selectFrom }) =>
      selectFrom('inbox')
        .select(({ fn }) => fn.max('sequence').as('sequence'))
        .whereRef('inbox.rootId', '=', 'roots.id')
        .as('lastMessage'),
    )
    .where('id', 'in', rootIds)
    .execute();
  const news = new Map(
    rows.map(({ id, fence, operation, scaling, lastMessage }) => [
      id,
      { fence, operation: scaling ?? operation, lastMessage: lastMessage ?? 0 },
    ]),
  );
  return rootIds.map((id) => news.get(id));
}
