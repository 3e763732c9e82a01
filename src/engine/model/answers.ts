import { LRUCache } from 'lru-cache';

/** A run may last for hours, and its later resources must not be checked against old answers. */
const KEPT_MS = 30_000;

/** What `Cloud.once` has been told in one plan, and in the run that follows it. */
export class Answers {
  private readonly known = new LRUCache<string, Promise<unknown>>({ max: 200, ttl: KEPT_MS });

  readonly once = <T>(question: string, ask: () => Promise<T>): Promise<T> => {
    const known = this.known.get(question) as Promise<T> | undefined;
    if (known) return known;
    const answer = ask();
    this.known.set(question, answer);
    return answer;
  };

  /** Drops the answers about an object that the stack has just made or changed. A new flavor may even have an old one's id. */
  forget(physicalId: string): void {
    for (const question of [...this.known.keys()]) if (question.endsWith(` ${physicalId}`)) this.known.delete(question);
  }
}
