interface Share {
  running: number;
  readonly waiting: (() => void)[];
}

/** Runs at most `concurrency` tasks at once. A free place goes to the project that holds the fewest. */
export class FairQueue {
  /** By project, with the one that was served longest ago first. */
  private readonly shares = new Map<string, Share>();
  private running = 0;

  constructor(
    public concurrency: number,
    private readonly perProject = Infinity,
  ) {}

  async run<T>(projectId: string, task: () => Promise<T>): Promise<T> {
    const share = this.shares.get(projectId) ?? { running: 0, waiting: [] };
    this.shares.set(projectId, share);
    await new Promise<void>((start) => {
      share.waiting.push(start);
      this.fill();
    });
    try {
      return await task();
    } finally {
      this.running--;
      if (--share.running === 0 && share.waiting.length === 0) this.shares.delete(projectId);
      this.fill();
    }
  }

  private fill(): void {
    while (this.running < this.concurrency) {
      let next: [string, Share] | undefined;
      for (const entry of this.shares) {
        const [, { waiting, running }] = entry;
        if (waiting.length > 0 && running < (next?.[1].running ?? this.perProject)) next = entry;
      }
      if (!next) return;
      const [projectId, share] = next;
      this.shares.delete(projectId);
      this.shares.set(projectId, share);
      this.running++;
      share.running++;
      share.waiting.shift()?.();
    }
  }
}
