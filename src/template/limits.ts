/** Past these, input is refused. docs/limits.md explains each. */
export const limits = {
  fileBytes: 50 * 1024 * 1024,
  bundleBytes: 200 * 1024 * 1024,
  bundleFiles: 10_000,
  /** Levels of lists and maps in a document or a computed value. */
  nesting: 200,
  /** What aliases may add to a document, by `weight`. */
  aliasWeight: 100_000_000,
  /** The size of a function's result, by `weight`. */
  valueWeight: 100_000_000,
  /** What each member of a list or map weighs. A character weighs 1. */
  memberWeight: 20,
  textLength: 64 * 1024 * 1024,
  /** Parts that one function may cut a text into. */
  textParts: 1_000_000,
  integerDigits: 4300,
  repeatItems: 1_000_000,
  /** Characters that one `str_replace` or `repeat` may search, over all its placeholders. */
  searchedCharacters: 1_000_000_000,
  cidrRanges: 256,
  conditionDepth: 200,
  patternLength: 20_000,
  patternMilliseconds: 2000,
  yaqlLength: 100_000,
  yaqlDepth: 500,
  /** Each call, and each item that is visited or built, is a step. So this bounds collections too. */
  yaqlSteps: 2_000_000,
  /** All the text that one expression may build or search. */
  yaqlCharacters: 50_000_000,
  /** Lists and maps in one document. */
  documentCollections: 1_500_000,
  yamlValues: 5_000_000,
  /** Calls of functions in one resource's properties, or in any other such part of a template. */
  callsInPart: 20_000,
  /** By `footprint`: all that a stack's resources and outputs hold. One that holds at most `freeSize` is not counted. */
  stackSize: 150_000_000,
  freeSize: 2000,
  /** By `footprint`: all that functions build for one resource or output. */
  builtSize: 250_000_000,
  /** For evaluating a stack. The first `freeMilliseconds` of each step are not counted. */
  stackSeconds: 30,
  freeMilliseconds: 2,
  /** With more of the heap in use, large values are refused. */
  heapShare: 0.75,
  /** The heap of a thread that runs a job. */
  jobMegabytes: 1024,
} as const;
