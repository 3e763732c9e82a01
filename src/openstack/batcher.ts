// Joins the questions that are asked at about the same time into one call.
import { setTimeout as sleep } from 'node:timers/promises';

/** Waits wake together, so a moment is enough for them to meet. */
const GATHER_MS = 2;
/** Once this many questions are open, more are likely to follow. */
const CROWD = 8;
const CROWD_GATHER_MS = 50;

export class Batcher<Answer> {
  private open = 0;
  private gathering: { keys: Set<string>; answer: Promise<Answer> } | undefined;

  constructor(private readonly maxKeys: number) {}

  /** A call starts only after all its callers have asked, so none sees a state from before its own change. */
  async ask(key: string, call: (keys: string[]) => Promise<Answer>): Promise<Answer> {
    if (!this.gathering || this.gathering.keys.size >= this.maxKeys) {
      const keys = new Set<string>();
      this.gathering = { keys, answer: this.gather(keys).then(call) };
    }
    this.gathering.keys.add(key);
    this.open++;
    return this.gathering.answer.finally(() => this.open--);
  }

  private async gather(keys: Set<string>): Promise<string[]> {
    await sleep(GATHER_MS);
    if (this.open > CROWD && keys.size < this.maxKeys) await sleep(CROWD_GATHER_MS);
    if (this.gathering?.keys === keys) this.gathering = undefined;
    return [...keys];
  }
}
