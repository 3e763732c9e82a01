import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 12;

/** Breaks long work into slices, so that one large stack does not hold up other requests. */
export class Pacer {
  private sliceEnd = performance.now() + SLICE_MS;
  private resting: Promise<void> | undefined;

  /** `between` runs in each pause; an owner uses it to keep unwritten changes from piling up. */
  constructor(private readonly between?: () => Promise<void>) {}

  get isDue(): boolean {
    return this.resting !== undefined || performance.now() > this.sliceEnd;
  }

  rest(): Promise<void> {
    this.resting ??= (async () => {
      await this.between?.();
      await nextTurn();
      this.sliceEnd = performance.now() + SLICE_MS;
      this.resting = undefined;
    })();
    return this.resting;
  }
}
