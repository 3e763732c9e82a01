/** Work that yields wherever it may be interrupted. `work/slices.ts` runs it. */
export type Sliced<T> = Generator<void, T, void>;
