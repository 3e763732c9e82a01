// Long lists are shown a page at a time, so that their size costs nothing.
import type { ComponentChildren, VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';

const PAGE_ROWS = 100;

export function usePaged<T>(rows: readonly T[]): [shown: readonly T[], pager: VNode | null] {
  const [wanted, setPage] = useState(0);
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
  /** `optional` leaves it out where there is little room. */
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
  const [query, setQuery] = useState('');
  const found = useMemo(() => {
    const words = query.toLowerCase().match(/\S+/g);
    if (!words || !search) return rows;
    return rows.filter((row) => {
      const text = search(row).join(' ').toLowerCase();
      return words.every((word) => text.includes(word));
    });
  }, [rows, query]);
  const [shown, pager] = usePaged(found);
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
                  <td key={column.title} class={column.class}>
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
