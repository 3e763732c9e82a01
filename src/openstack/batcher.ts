// Joins the questions that are asked at about the same time into one call.
import { setTimeout as sleep } from 'node:timers/promises';

/** Waits wake together, so a moment is enough for them to meet. */
const GATHER_MS = 2;
/** Questions wait no longer than this for an earlier call to end. */
const LONGEST_GATHER_MS = 1000;

export class Batcher<Answer> {
  private gathering: { keys: Set<string>; answer: Promise<Answer> } | undefined;
  private running: Promise<unknown> | undefined;

  /** `restOf` gives the calls that an answer has started, and that count as part of its own. */
  constructor(
    private readonly maxKeys: number,
    private readonly restOf: (answer: Answer) => Iterable<Promise<unknown>> = () => [],
  ) {}

  /** A call starts only after all its callers have asked, so none sees a state from before its own change. */
  ask(key: string, call: (keys: string[]) => Promise<Answer>): Promise<Answer> {
    if (!this.gathering || this.gathering.keys.size >= this.maxKeys) {
      const keys = new Set<string>();
      this.gathering = { keys, answer: this.gather(keys).then((all) => this.track(call(all))) };
    }
    this.gathering.keys.add(key);
    return this.gathering.answer;
  }

  /** Questions that come during a call share the next one, so the slower the cloud, the fewer calls it gets. */
  private async gather(keys: Set<string>): Promise<string[]> {
    await sleep(GATHER_MS);
    if (this.running && keys.size < this.maxKeys) {
      await Promise.race([this.running, sleep(LONGEST_GATHER_MS, undefined, { ref: false })]);
      await sleep(GATHER_MS);
    }
    if (this.gathering?.keys === keys) this.gathering = undefined;
    return [...keys];
  }

  private track(answer: Promise<Answer>): Promise<Answer> {
    const running = Promise.allSettled([answer.then((given) => Promise.allSettled(this.restOf(given)))]).then(() => {
      if (this.running === running) this.running = undefined;
    });
    this.running = running;
    return answer;
  }
}
