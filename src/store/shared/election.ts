// Agreement on one object's content, among writers that may race, freeze or die.
//
// A create-only PUT alone is not enough. Swift, also behind its S3 gateway, checks `If-None-Match` before it reads the
// body, and takes no lock: two PUTs that overlap both get 201, and the one that began later replaces the other, perhaps
// after that one has been read back. So writers first agree, in rounds of three small objects (Lamport's splitter, to
// choose a round's leader, and Paxos's rule, for what a leader may propose). All then write the same bytes.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ObjectStore } from '../../object-store/index.js';
import { StoreUnavailable } from '../errors.js';

const MAX_ROUNDS = 40;
const SHORTEST_CALL_MS = 20;
const LONGEST_CALL_MS = 500;
/** After this long without a look at the store, a process may have been frozen. It looks again before it writes. */
export const DOZE_MS = 5000;

export class Election {
  private outcome: Buffer | undefined;
  private lookedAt: number;
  /** How long one call takes, as the unit of patience. */
  private callMs = SHORTEST_CALL_MS;

  constructor(
    private readonly objects: ObjectStore,
    private readonly name: string,
    private readonly now: () => number,
  ) {
    this.lookedAt = now();
  }

  /** Whether anyone has begun this election. */
  async hasBegun(): Promise<boolean> {
    return (await this.objects.get(this.ballot(0, 'claim'))) !== undefined;
  }

  /** Gives the object's content: `own`, or another writer's. `verify` throws for content that must not be taken up. */
  async decide(own: Buffer, verify: (content: Buffer) => unknown): Promise<Buffer> {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const agreed = (await this.mayLead(round)) ? await this.lead(round, own, verify) : undefined;
      if (agreed && (await this.create(this.name, agreed))) return agreed;
      await this.awaitOutcome(round);
      // A leader learns of all later rounds from the next round's door, so no door may be skipped.
      if (!this.outcome) await this.create(this.ballot(round, 'door'), randomBytes(16));
      if (this.outcome) return this.outcome;
    }
    throw new StoreUnavailable(new Error('too many runners are writing to it at once.'), 'The shared state');
  }

  private ballot(round: number, part: 'claim' | 'door' | 'proposal'): string {
    return `${this.name}.${round}.${part}`;
  }

  private async look(): Promise<void> {
    this.lookedAt = this.now();
    this.outcome ??= await this.objects.get(this.name);
  }

  private async create(name: string, body: Buffer): Promise<boolean> {
    if (this.now() - this.lookedAt > DOZE_MS) await this.look();
    return !this.outcome && this.objects.create(name, body);
  }

  /** True for at most one writer: all who pass the door have claimed before it shut, and only one claim remains. */
  private async mayLead(round: number): Promise<boolean> {
    const claim = randomBytes(16);
    const started = performance.now();
    const hasClaimed = await this.create(this.ballot(round, 'claim'), claim);
    this.callMs = Math.min(Math.max(performance.now() - started, SHORTEST_CALL_MS), LONGEST_CALL_MS);
    if (!hasClaimed || !(await this.create(this.ballot(round, 'door'), claim))) return false;
    return (await this.objects.get(this.ballot(round, 'claim')))?.equals(claim) === true;
  }

  /** A proposal is agreed if no later round had begun once it was stored, since each later leader then takes it up. */
  private async lead(round: number, own: Buffer, verify: (content: Buffer) => unknown): Promise<Buffer | undefined> {
    let earlier: Buffer | undefined;
    for (let before = round - 1; before >= 0 && !earlier; before--)
      earlier = await this.objects.get(this.ballot(before, 'proposal'));
    if (earlier) verify(earlier);
    const proposal = earlier ?? own;
    if (!(await this.create(this.ballot(round, 'proposal'), proposal))) return undefined;
    return (await this.objects.get(this.ballot(round + 1, 'door'))) ? undefined : proposal;
  }

  /** Gives the round's leader time to finish. The time is random, so that those who wait do not all go on together. */
  private async awaitOutcome(round: number): Promise<void> {
    const until = performance.now() + this.callMs * (6 + Math.random() * 6 * Math.min(round + 1, 4));
    for (await this.look(); !this.outcome && performance.now() < until; await this.look()) await sleep(this.callMs / 2);
  }
}
