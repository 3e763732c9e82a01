/** Looks for news one look at a time. Callers share a look that has not begun, so a burst of news costs two at most. */
export class Lookout {
  private last: Promise<void> = Promise.resolve();
  private isQueued = false;

  constructor(
    private readonly lookNow: () => Promise<void>,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Resolves after a look that began later than this call. */
  look(): Promise<void> {
    if (this.isQueued) return this.last;
    this.isQueued = true;
    this.last = this.last
      .then(() => {
        this.isQueued = false;
        return this.lookNow();
      })
      .catch(this.onError);
    return this.last;
  }

  /** Resolves when the looks asked for so far have ended. */
  settled(): Promise<void> {
    return this.last;
  }
}
