// Long lists are shown a page at a time, so that their size costs nothing.
import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { useRemembered } from '../remembered.js';

const PAGE_ROWS = 100;
const COLLATOR = new Intl.Collator(undefined, { numeric: true });

export const byName = <T extends { readonly name: string }>(rows: readonly T[]): T[] =>
  rows.toSorted((a, b) => COLLATOR.compare(a.name, b.name));

/** `name` tells the page's lists apart. Another `query` starts at the first page again. */
export function usePaged<T>(name: string, rows: readonly T[], query = ''): [shown: readonly T[], pager: VNode | null] {
  const [turned, turn] = useRemembered(`page of ${name}`, { query, page: 0 });
  const wanted = turned.query === query ? turned.page : 0;
  const setPage = (page: number): void => turn({ query, page });
  const last = Math.max(0, Math.ceil(rows.length / PAGE_ROWS) - 1);
  const page = Math.min(wanted, last);
  const shown = rows.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS);
  const pager = (
    <div class="row pager">
      <span class="muted">
        {page * PAGE_ROWS + 1}–{page * PAGE_ROWS + shown.length} of {rows.length.toLocaleString('en')}
      </span>
      <button type="button" disabled={page === 0} onClick={() => setPage(page - 1)}>
        Previous
      </button>
      <button type="button" disabled={page === last} onClick={() => setPage(page + 1)}>
        Next
      </button>
    </div>
  );
  return [shown, last > 0 ? pager : null];
}

export interface Column<T> {
  readonly title: string;
  /** `optional` puts it on a line of its own where there is little room. */
  readonly class?: string;
  cell(row: T): ComponentChildren;
}

interface Props<T> {
  /** What the rows are, in the plural. */
  readonly label: string;
  readonly rows: readonly T[];
  readonly columns: readonly Column<T>[];
  readonly empty: string;
  /** The texts of a row that a search looks in. */
  search?(row: T): readonly (string | null | undefined)[];
  /** More controls, beside the search. */
  readonly children?: ComponentChildren;
}

export function Table<T>({ label, rows, columns, empty, search, children }: Props<T>): VNode {
  const [query, setQuery] = useRemembered(`search of ${label}`, '');
  const found = useMemo(() => {
    const words = query.toLowerCase().match(/\S+/g);
    if (!words || !search) return rows;
    return rows.filter((row) => {
      const text = search(row).join(' ').toLowerCase();
      return words.every((word) => text.includes(word));
    });
  }, [rows, query]);
  const [shown, pager] = usePaged(label, found, query);
  return (
    <div class="listing">
      {(search || pager) && (
        <div class="row">
          {search && (
            <input
              type="search"
              aria-label={`Search ${label}`}
              placeholder={`Search ${label}`}
              value={query}
              onInput={(event) => setQuery(event.currentTarget.value)}
            />
          )}
          {children}
          {pager}
        </div>
      )}
      {shown.length === 0 ? (
        <p class="card empty">{rows.length > 0 ? 'Nothing matches.' : empty}</p>
      ) : (
        <table aria-label={label}>
          <thead>
            <tr>
              {columns.map((column) => (
                <th key={column.title} scope="col" class={column.class}>
                  {column.title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row, index) => (
              <tr key={index}>
                {columns.map((column) => (
                  <td key={column.title} class={column.class} data-title={column.title}>
                    {column.cell(row)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </div>
  );
}
