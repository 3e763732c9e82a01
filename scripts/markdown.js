// Pieces of the generated pages.
export const code = (text) => `\`${text}\``;

/** A list of one block, or of none if there are no rows. */
export function table(head, rows) {
  const line = (cells) => `| ${cells.map((cell) => String(cell ?? '').replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length === 0 ? [] : [[line(head), `|${'---|'.repeat(head.length)}`, ...rows.map(line)].join('\n')];
}
