/** Keys and indexes from the top of a document. */
export type Path = readonly (string | number)[];

/** A place in a file. Lines and columns are worked out from it only when there is something to report. */
export interface Place {
  readonly file: string;
  readonly path: Path;
  /** Points at the last key of the path instead of its value. */
  readonly atKey?: boolean;
  /** Set where the place is known without a path, as for a syntax error. Both count from 1. */
  readonly position?: { readonly line: number; readonly column: number };
}

/** A fault or a doubt, with where it is. */
export interface Problem extends Place {
  readonly severity: 'error' | 'warning';
  readonly message: string;
  readonly suggestion?: string;
  /** Names a kind of problem that callers tell apart, such as `unknown-parameter`. */
  readonly code?: string;
  /** What the code is about, such as the name of the file that is missing. It is never a secret. */
  readonly subject?: string;
  /** The parameter of the root template that gave the value at this place. */
  readonly parameter?: string;
  /** The resources, from the root stack down, through which a nested template was reached. */
  readonly via?: readonly string[];
  /** The resource whose nested stack has this problem, and the output of that stack which was being read. */
  readonly failedIn?: { readonly resource: string; readonly output: string };
}

/** A problem as users see it. */
export interface Diagnostic {
  readonly severity: 'error' | 'warning';
  readonly message: string;
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** The text of that line. */
  readonly source?: string;
  /** The line is in a file that the bundle lacks, such as a program, and is safe to show. */
  readonly isQuotable?: boolean;
  readonly suggestion?: string;
  readonly code?: string;
  readonly subject?: string;
  /** The parameter of the root template whose value is at fault. */
  readonly parameter?: string;
  readonly via?: readonly string[];
}

export type Report = (problem: Problem) => void;

export const within = (place: Place, ...path: Path): Place => ({ file: place.file, path: place.path.concat(path) });

/** Thrown where evaluation cannot go on. */
export class ProblemError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}
