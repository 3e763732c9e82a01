const SLICE_MS = 12;

/** By project, in the order of their turns: the work that waits for a slice. */
const waiting = new Map<string, (() => void)[]>();

/** One slice in each turn of the event loop. Projects take turns, however many stacks each has. */
function giveSlice(): void {
  const [first] = waiting;
  if (!first) return;
  const [projectId, queue] = first;
  waiting.delete(projectId);
  queue.shift()?.();
  if (queue.length > 0) waiting.set(projectId, queue);
  if (waiting.size > 0) setImmediate(giveSlice);
}

function turnOf(projectId: string): Promise<void> {
  if (waiting.size === 0) setImmediate(giveSlice);
  const queue = waiting.get(projectId) ?? [];
  waiting.set(projectId, queue);
  return new Promise((resolve) => queue.push(resolve));
}

/** Breaks long work into slices, so that one large stack does not hold up other requests. */
export class TimeSlicer {
  private sliceEnd = performance.now() + SLICE_MS;
  private resting: Promise<void> | undefined;

  /** `between` runs in each pause; an owner uses it to keep unwritten changes from piling up. */
  constructor(
    private readonly projectId = '',
    private readonly between?: () => Promise<void>,
  ) {}

  get isDue(): boolean {
    return this.resting !== undefined || performance.now() > this.sliceEnd;
  }

  rest(): Promise<void> {
    this.resting ??= (async () => {
      await this.between?.();
      await turnOf(this.projectId);
      this.sliceEnd = performance.now() + SLICE_MS;
      this.resting = undefined;
    })();
    return this.resting;
  }
}
