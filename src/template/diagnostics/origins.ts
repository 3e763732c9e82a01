// Where the parts of a generated file were written. The list is a file of the bundle, so it goes wherever a goal does.
import type { Path } from './diagnostic.js';

/** Where a part of a generated template was written: in a program, or in a TOSCA file. It covers all below `path`. */
export interface Origin {
  readonly path: Path;
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** The name of the file that holds a generated file's origins, as JSON. */
export const originsFileOf = (generated: string): string => `${generated}#origins`;

function isOrigin(entry: Partial<Origin> | null): entry is Origin {
  const isCount = (count: unknown): boolean => Number.isSafeInteger(count) && (count as number) > 0;
  return Array.isArray(entry?.path) && typeof entry.file === 'string' && isCount(entry.line) && isCount(entry.column);
}

/** Anybody can send a file of that name, so what is no list of origins counts as none. */
function parse(text: string): Origin[] {
  try {
    return JSON.parse(text).filter(isOrigin);
  } catch {
    return [];
  }
}

export class Origins {
  private readonly byPath: ReadonlyMap<string, Origin>;

  constructor(text = '[]') {
    this.byPath = new Map(parse(text).map((origin) => [JSON.stringify(origin.path), origin]));
  }

  /** The origin with the longest path that leads to `path`. */
  of(path: Path): Origin | undefined {
    for (let length = path.length; length >= 0 && this.byPath.size > 0; length--) {
      const origin = this.byPath.get(JSON.stringify(path.slice(0, length)));
      if (origin) return origin;
    }
    return undefined;
  }
}
