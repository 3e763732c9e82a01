// Finding and listing stacks, root and nested.
import { type Expression, type ExpressionBuilder, type SelectQueryBuilder, type SqlBool, sql } from 'kysely';
import { inChunks } from '../bulk.js';
import type { StackRow, Tables } from '../tables.js';
import type { Connection } from './connection.js';
import { TextReader, type TextWriter } from './long-texts.js';

type Row = Tables['stacks'];

export interface StackSummary extends Omit<StackRow, 'nestedGoal' | 'parameters' | 'tags' | 'rollback'> {
  /** As they are shown, with secrets masked. */
  parameters: Readonly<Record<string, string>>;
  tags: readonly string[];
  /** Whether a create or update that fails is rolled back. */
  rollback: boolean;
}

export interface StackRecord extends StackSummary {
  /** For a nested stack: its own part of the root's goal, encoded. It can be large. */
  nestedGoal: string | null;
}

export const STACK_SUMMARY = [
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
  'texts',
] as const;

export const packTags = (tags: readonly string[]): string => (tags.length > 0 ? `,${tags.join(',')},` : '');

export async function summaryFromRow(reader: TextReader, row: Omit<Row, 'nestedGoal'>): Promise<StackSummary> {
  const { texts: _, ...columns } = row;
  const tags = row.tags ? row.tags.slice(1, -1).split(',') : [];
  const parameters = JSON.parse(await reader.restore(row.parameters, row));
  return { ...columns, parameters, tags, rollback: row.rollback === 1 };
}

/** A goal that cannot be decrypted is given as it is stored. It fails where it is used, which a delete never does. */
export async function stacksFromRows(connection: Connection, rows: readonly Row[]): Promise<StackRecord[]> {
  const reader = new TextReader(connection);
  const stacks: StackRecord[] = [];
  for (const row of rows) {
    const nestedGoal =
      row.nestedGoal && (await reader.restore(connection.cipher.openInRow(row.id, row.nestedGoal), row));
    stacks.push(Object.assign(await summaryFromRow(reader, row), { nestedGoal }));
  }
  return stacks;
}

export function stackToRow({ cipher }: Connection, stack: StackRecord, writer?: TextWriter): Row {
  const whole: [string, string | null] = [JSON.stringify(stack.parameters), stack.nestedGoal];
  const [parameters, nestedGoal, texts] = writer?.shorten(...whole) ?? [...whole, null];
  return {
    texts,
    ...stack,
    parameters,
    tags: packTags(stack.tags),
    rollback: Number(stack.rollback),
    nestedGoal: nestedGoal && cipher.sealInRow(stack.id, nestedGoal),
  };
}

export type StackPlace = Pick<StackRow, 'parentId' | 'parentResource'>;

export type StackSortKey = 'name' | 'status' | 'createdAt' | 'updatedAt';

export interface StackFilter {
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

type Query = SelectQueryBuilder<Tables, 'stacks', object>;

function tagged(row: ExpressionBuilder<Tables, 'stacks'>, tags: readonly string[]): Expression<SqlBool>[] {
  // LIKE would ignore case on SQLite, and read % and _ as wildcards.
  return tags.map((tag) => row(sql`replace(${sql.ref('tags')}, ${`,${tag},`}, '')`, '!=', row.ref('tags')));
}

/** The stacks within a scope. No query of this class reaches a row outside it. */
export class StackDirectory {
  constructor(
    private readonly connection: Connection,
    private readonly scope: { readonly projectId: string } | { readonly rootId: string } | 'all projects',
  ) {}

  private get rows(): Query {
    const { scope } = this;
    const all = this.connection.db.selectFrom('stacks');
    return scope === 'all projects' ? all : all.where((row) => row.and(scope));
  }

  /** A stack of any depth, also one that is deleted. */
  async get(id: string): Promise<StackSummary | undefined> {
    const row = await this.rows.select(STACK_SUMMARY).where('id', '=', id).executeTakeFirst();
    return row && summaryFromRow(new TextReader(this.connection), row);
  }

  /** By id, where these stacks are in their tree, and where each stack is that holds one of them. */
  async placesOf(ids: ReadonlySet<string>): Promise<Map<string, StackPlace>> {
    const places = new Map<string, StackPlace>();
    for (let wanted = [...ids]; wanted.length > 0; ) {
      const parents = new Set<string>();
      for (const some of inChunks(wanted)) {
        const rows = await this.rows.select(['id', 'parentId', 'parentResource']).where('id', 'in', some).execute();
        for (const row of rows) {
          places.set(row.id, row);
          if (row.parentId !== null) parents.add(row.parentId);
        }
      }
      wanted = [...parents].filter((id) => !places.has(id));
    }
    return places;
  }

  /** A live stack. A root stack comes before a nested one. */
  async named(name: string): Promise<StackSummary | undefined> {
    const live = this.rows.select(STACK_SUMMARY).where('name', '=', name).where('deletedAt', 'is', null);
    const row =
      (await live.where('depth', '=', 0).executeTakeFirst()) ?? (await live.where('depth', '>', 0).executeTakeFirst());
    return row && summaryFromRow(new TextReader(this.connection), row);
  }

  private filtered(filter: StackFilter): Query {
    const { tags, anyTags, notTags, notAnyTags } = filter;
    let query = this.rows;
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

  async list(filter: StackFilter = {}, page: StackPage = {}): Promise<StackSummary[]> {
    const { after, ascending, limit } = page;
    const keys = [...(page.sortKeys?.length ? page.sortKeys : ['createdAt' as const]), 'id' as const];
    const columns = keys.map((key) => (key === 'updatedAt' ? sql`coalesce(${sql.ref(key)}, 0)` : sql.ref(key)));
    let query = this.filtered(filter).select(STACK_SUMMARY);
    if (after) {
      const last = sql.join(keys.map((key) => after[key] ?? 0));
      query = query.where(sql`(${sql.join(columns)})`, ascending ? '>' : '<', sql`(${last})`);
    }
    for (const column of columns) query = query.orderBy(column, ascending ? 'asc' : 'desc');
    const reader = new TextReader(this.connection);
    const stacks: StackSummary[] = [];
    for (const row of await (limit === undefined ? query : query.limit(limit)).execute())
      stacks.push(await summaryFromRow(reader, row));
    return stacks;
  }

  async count(filter: StackFilter = {}): Promise<number> {
    const { count } = await this.filtered(filter)
      .select((row) => row.fn.countAll().as('count'))
      .executeTakeFirstOrThrow();
    return Number(count);
  }
}
