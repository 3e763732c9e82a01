// Finding and listing stacks.
import { type Expression, type ExpressionBuilder, type SelectQueryBuilder, type SqlBool, sql } from 'kysely';
import type { Database, RootRow, StackRow, Tables } from './tables.js';

/** A stack without its nested goal, which can be large. */
export type StackSummary = Omit<StackRow, 'nestedGoal'>;

const SUMMARY = [
  'id',
  'rootId',
  'parentId',
  'parentResource',
  'depth',
  'name',
  'projectId',
  'userId',
  'userName',
  'action',
  'status',
  'reason',
  'description',
  'parameters',
  'goalId',
  'tags',
  'timeoutMinutes',
  'rollback',
  'createdAt',
  'updatedAt',
  'deletedAt',
] as const;

export const packTags = (tags: readonly string[]): string => (tags.length > 0 ? `,${tags.join(',')},` : '');
export const unpackTags = (tags: string): string[] => (tags ? tags.slice(1, -1).split(',') : []);

export function getStack(db: Database, id: string): Promise<StackSummary | undefined> {
  return db.selectFrom('stacks').select(SUMMARY).where('id', '=', id).executeTakeFirst();
}

/** A live stack by name. A root stack comes before a nested one. */
export function getStackByName(db: Database, projectId: string, name: string): Promise<StackSummary | undefined> {
  const named = db.selectFrom('stacks').select(SUMMARY).where('projectId', '=', projectId).where('name', '=', name);
  const live = named.where('deletedAt', 'is', null);
  return live
    .where('depth', '=', 0)
    .executeTakeFirst()
    .then((root) => root ?? live.where('depth', '>', 0).executeTakeFirst());
}

export function getRoot(db: Database, id: string): Promise<RootRow | undefined> {
  return db.selectFrom('roots').selectAll().where('id', '=', id).executeTakeFirst();
}

export type StackSortKey = 'name' | 'status' | 'createdAt' | 'updatedAt';

export interface StackFilter {
  /** Absent for every project. */
  readonly projectId?: string;
  readonly rootId?: string;
  /** Each column must have one of these values. */
  readonly oneOf?: Partial<
    Record<'id' | 'name' | 'action' | 'status' | 'userName' | 'projectId' | 'parentId' | 'reason', readonly string[]> &
      Record<'rollback' | 'timeoutMinutes', readonly number[]>
  >;
  readonly tags?: readonly string[];
  readonly anyTags?: readonly string[];
  readonly notTags?: readonly string[];
  readonly notAnyTags?: readonly string[];
  readonly deleted?: boolean;
  readonly nested?: boolean;
}

export interface StackPage {
  readonly sortKeys?: readonly StackSortKey[];
  readonly ascending?: boolean;
  /** The last stack of the page before. */
  readonly after?: StackSummary;
  readonly limit?: number;
}

function tagged(row: ExpressionBuilder<Tables, 'stacks'>, tags: readonly string[]): Expression<SqlBool>[] {
  // LIKE would ignore case on SQLite, and read % and _ as wildcards.
  return tags.map((tag) => row(sql`replace(${sql.ref('tags')}, ${`,${tag},`}, '')`, '!=', row.ref('tags')));
}

function filtered(db: Database, filter: StackFilter): SelectQueryBuilder<Tables, 'stacks', object> {
  const { tags, anyTags, notTags, notAnyTags } = filter;
  let query = db.selectFrom('stacks');
  if (filter.projectId !== undefined) query = query.where('projectId', '=', filter.projectId);
  if (filter.rootId !== undefined) query = query.where('rootId', '=', filter.rootId);
  if (!filter.deleted) query = query.where('deletedAt', 'is', null);
  if (!filter.nested) query = query.where('depth', '=', 0);
  for (const [column, values] of Object.entries(filter.oneOf ?? {})) {
    if (values?.length) query = query.where(column as 'id', 'in', values as string[]);
  }
  if (tags?.length) query = query.where((row) => row.and(tagged(row, tags)));
  if (anyTags?.length) query = query.where((row) => row.or(tagged(row, anyTags)));
  if (notTags?.length) query = query.where((row) => row.not(row.and(tagged(row, notTags))));
  if (notAnyTags?.length) query = query.where((row) => row.not(row.or(tagged(row, notAnyTags))));
  return query;
}

export function listStacks(db: Database, filter: StackFilter, page: StackPage = {}): Promise<StackSummary[]> {
  const { after, ascending, limit } = page;
  const keys = [...(page.sortKeys?.length ? page.sortKeys : ['createdAt' as const]), 'id' as const];
  const columns = keys.map((key) => (key === 'updatedAt' ? sql`coalesce(${sql.ref(key)}, 0)` : sql.ref(key)));
  let query = filtered(db, filter).select(SUMMARY);
  if (after) {
    const last = sql.join(keys.map((key) => after[key] ?? 0));
    query = query.where(sql`(${sql.join(columns)})`, ascending ? '>' : '<', sql`(${last})`);
  }
  for (const column of columns) query = query.orderBy(column, ascending ? 'asc' : 'desc');
  return (limit === undefined ? query : query.limit(limit)).execute();
}

export async function countStacks(db: Database, filter: StackFilter): Promise<number> {
  const { count } = await filtered(db, filter)
    .select((row) => row.fn.countAll().as('count'))
    .executeTakeFirstOrThrow();
  return Number(count);
}
