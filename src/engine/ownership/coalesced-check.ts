/** Runs a check one at a time. Callers share a check that has not begun, so a burst of calls costs two at most. */
export class CoalescedCheck {
  private last: Promise<void> = Promise.resolve();
  private isQueued = false;

  constructor(
    private readonly check: () => Promise<void>,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Resolves after a check that began later than this call. */
  run(): Promise<void> {
    if (this.isQueued) return this.last;
    this.isQueued = true;
    this.last = this.last
      .then(() => {
        this.isQueued = false;
        return this.check();
      })
      .catch(this.onError);
    return this.last;
  }

  /** Resolves when the checks asked for so far have ended. */
  settled(): Promise<void> {
    return this.last;
  }
}
