/** Past these, input is refused. A size is a value's `weight`, and a value's bytes are its `footprint`. */
export const limits = {
  /** @limit Templates: Bytes of one file */
  fileBytes: 50 * 1024 * 1024,
  /** @limit Templates: Bytes of a template with all its files, or of an expanded archive */
  bundleBytes: 200 * 1024 * 1024,
  /** @limit Templates: Files of a template, or of an archive */
  bundleFiles: 10_000,
  /** @limit Templates: Levels of lists and maps, in a document or a computed value */
  nesting: 200,
  /** @limit Templates: Size that YAML aliases may add to a document */
  aliasWeight: 100_000_000,
  /** @limit Templates: Lists and maps in a document or a request's body */
  documentCollections: 1_500_000,
  /** @limit Templates: Keys and values in a YAML document. Past half of this, errors have no line */
  yamlValues: 5_000_000,
  /** @limit Templates: Digits of a number */
  integerDigits: 4300,

  /** @limit Functions: Size of a list or map that a function gives */
  valueWeight: 100_000_000,
  /** @limit Functions: What each member of a list or map adds to a size. A character adds 1 */
  memberWeight: 20,
  /** @limit Functions: Characters of a text that a function builds */
  textLength: 64 * 1024 * 1024,
  /** @limit Functions: Parts that one call cuts a text into */
  textParts: 1_000_000,
  /** @limit Functions: Items from one `repeat` */
  repeatItems: 1_000_000,
  /** @limit Functions: Characters that one `str_replace` or `repeat` searches, over all its placeholders */
  searchedCharacters: 1_000_000_000,
  /** @limit Functions: Ranges from one `Fn::Cidr` */
  cidrRanges: 256,
  /** @limit Functions: Levels of conditions that name conditions */
  conditionDepth: 200,
  /** @limit Functions: Calls in one output, or in one resource's properties or metadata */
  callsInPart: 20_000,
  /** @limit Functions: Characters of a regular expression */
  patternLength: 20_000,
  /** @limit Functions: Milliseconds for one search with a regular expression. Look-around and back-references can be slow */
  patternMilliseconds: 2000,

  /** @limit yaql: Characters of an expression */
  yaqlLength: 100_000,
  /** @limit yaql: Levels of calls and operators */
  yaqlDepth: 500,
  /** @limit yaql: Steps of an expression. A call, an item visited or built, and a microsecond of searching are one each */
  yaqlSteps: 2_000_000,
  /** @limit yaql: Characters that an expression builds or searches */
  yaqlCharacters: 50_000_000,

  /** @limit Budgets: Bytes of all of a stack's resources and outputs. The definitions of a group's members have the same limit */
  stackSize: 150_000_000,
  /** @limit Budgets: Bytes of properties, metadata or an output that are too few to count towards that */
  freeSize: 2000,
  /** @limit Budgets: Bytes that functions build for one resource, or for one reading of the outputs */
  builtSize: 250_000_000,
  /** @limit Budgets: Seconds of processor time for a stack's functions, patterns and parsing */
  stackSeconds: 30,
  /** @limit Budgets: Milliseconds for each resource that do not count towards that */
  freeMilliseconds: 2,
  /** @limit Budgets: Share of the heap in use above which large values are refused */
  heapShare: 0.75,
  /** @limit Budgets: Megabytes of heap for one long YAML file, yaql expression or pattern, in a service */
  jobMegabytes: 1024,
} as const;
