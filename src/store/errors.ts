/** The state cannot be used as it is, and has not been touched. */
export class UnusableStore extends Error {}

/** The database is down, full or too busy. A write that met this may or may not have been committed. */
export class StoreUnavailable extends Error {
  constructor(cause: unknown, subject = 'The database') {
    const { message, code } = cause as NodeJS.ErrnoException;
    super(`${subject} is not available: ${message || code}`, { cause });
  }
}

/** The database cannot hold a value that a caller gave, such as a name too long for an index. */
export class UnstorableValue extends Error {}

/** A project tried to write a row under an id that another project has. Nothing was written. */
export class ForeignId extends Error {
  constructor(id: string) {
    super(`The id ${id} is another project's.`);
  }
}
