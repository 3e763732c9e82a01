/** A longer line, as in JSON with no line ends, shows nothing useful. */
export const MAX_QUOTED_LENGTH = 400;

export const withoutByteOrderMark = (text: string): string => (text.startsWith('\ufeff') ? text.slice(1) : text);

/** Finds lines in a text. Lines and columns count from 1. */
export class Lines {
  private readonly starts = [0];

  constructor(private readonly text: string) {
    for (const { index, 0: end } of text.matchAll(/\r\n?|\n/g)) this.starts.push(index + end.length);
  }

  positionOf(offset: number): { line: number; column: number } {
    let [low, high] = [0, this.starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (this.starts[low] ?? 0) + 1 };
  }

  textOf(line: number): string {
    return this.text.slice(this.starts[line - 1] ?? this.text.length, this.starts[line]).trimEnd();
  }
}
