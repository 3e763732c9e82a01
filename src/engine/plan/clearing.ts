// Works out what must happen before a step can be taken. A plan and an apply both come here, so they cannot disagree.

import type { BlockedStep, Blocker, PlannedMembers } from '../../plugin/index.js';
import { hasUnknown } from '../../template/index.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { clashWith, type Holdings, hasKey, holdingsOf, idsIn, type Keys } from '../evaluate/holdings.js';
import { InstanceState } from '../evaluate/resource-state.js';
import { type Instance, isRetained, pathOf } from '../model/instance.js';
import { type Properties, plainProperties } from '../model/properties.js';
import type { Decision } from './decide.js';
import { mayExist, removalEffectOf } from './effects.js';
import { canHandOver } from './succession.js';

/** What the operation is still going to do with an instance. */
export interface Fate {
  readonly kind: 'stays' | 'replaced' | 'removed';
  readonly certain: boolean;
  /** The keys that its resource has afterwards, through this instance or its replacement. */
  readonly keys: Keys;
  /** An update in place that has not run yet. */
  readonly update?: Decision;
}

export interface Prospects {
  fateOf(instance: Instance): Promise<Fate>;
  /** Whether some resource may have this key afterwards. */
  mayHave(key: string): Promise<boolean>;
}

export type ClearingStep = { readonly instance: Instance; readonly fate: Fate } & (
  | { readonly kind: 'release'; readonly keys: readonly string[] }
  | { readonly kind: 'delete' }
  | { readonly kind: 'update'; readonly decision: Decision }
);

/** Why no order of steps can work. */
export interface Obstacle {
  readonly message: string;
  readonly suggestion: string;
  /** No resource of the stack accounts for it, so it may go by itself. */
  readonly isForeign?: boolean;
}

const named = (instance: Instance): string => `"${pathOf(instance).join('/')}"`;

const stillUsed = (holder: Instance, blocked: Instance): Obstacle => ({
  message: `${named(holder)} stays as it is, and uses ${named(blocked)}.`,
  suggestion: `Take it out of ${named(holder)}, or refer to it there with get_resource.`,
});

export class Clearing {
  /** In the order in which they must be taken. */
  readonly steps: ClearingStep[] = [];
  readonly obstacles: Obstacle[] = [];
  /** The instances that are on their way out, and whose objects the resource takes over. */
  readonly givers = new Set<Instance>();
  private readonly holdings: Holdings;
  private readonly deleted = new Set<Instance>();
  private readonly updating = new Set<Instance>();
  private isCleanUp = false;

  constructor(
    private readonly evaluator: Evaluator,
    private readonly prospects: Prospects,
  ) {
    this.holdings = holdingsOf(evaluator);
  }

  /** Before `instance` is made or updated as decided, and so gets these keys. */
  async beforeChange(instance: Instance, decision: Decision, keys: Keys): Promise<void> {
    const { holdings, prospects, evaluator } = this;
    const { desired, difference } = decision;
    const othersWith = (key: string): Instance[] =>
      holdings.holdersOf(key).filter((other) => other !== instance && !other.placement.external);
    this.updating.add(instance);
    if (
      decision.rules?.replace === 'delete_first' &&
      instance.lifecycle.phase !== 'live' &&
      !decision.isGone &&
      !decision.isSpared
    ) {
      for (const old of instance.stack.named(instance.name))
        if (old !== instance && mayExist(old) && !isRetained(old))
          await this.deleteFirst(old, await prospects.fateOf(old));
    }
    for (const key of keys.shared) {
      for (const giver of othersWith(key).filter((other) => holdings.keysOf(other).identity === key)) {
        const isLeaving = (await prospects.fateOf(giver)).kind !== 'stays';
        // A replacement that repairs drift needs a new object.
        const hasDrifted = giver === decision.prior && decision.drifted !== undefined;
        if (isLeaving && !hasDrifted && !this.deleted.has(giver) && (await canHandOver(evaluator, giver, desired)))
          this.givers.add(giver);
      }
    }
    for (const claim of keys.claims) {
      for (const holder of othersWith(claim.key)) {
        const held = holdings.keysOf(holder);
        const clash = clashWith(held, claim);
        const isPart = keys.identity !== undefined && held.identity !== keys.identity && held.shared.has(keys.identity);
        if (!clash || isPart || this.givers.has(holder)) continue;
        const fate = await prospects.fateOf(holder);
        // Some claims are wider than the cloud's own rule, so two resources may well keep the same one.
        const isForerunner = holder.stack === instance.stack && holder.name === instance.name;
        if (!isForerunner && clashWith(fate.keys, claim)) continue;
        await this.moveAside(holder, fate, claim.key, clash.what, clash.isFixed);
      }
    }
    if (difference.action !== 'update') return;
    const next = plainProperties(desired.values) as PlannedMembers<Properties>;
    const previous = plainProperties(decision.previous ?? instance.values);
    await this.unblock(instance, { kind: 'update', next, previous, changed: difference.changed });
  }

  /** Before the clean-up deletes an instance. */
  async beforeCleanUp(instance: Instance): Promise<void> {
    this.isCleanUp = true;
    this.deleted.add(instance);
    await this.unblock(instance, { kind: 'delete', isFirst: false });
  }

  private async moveAside(holder: Instance, fate: Fate, key: string, what?: string, isFixed = false): Promise<void> {
    if (this.deleted.has(holder)) return;
    const { release, usable } = this.evaluator.typeOf(holder).handlers;
    const isLeaving = fate.kind !== 'stays';
    if (isLeaving && this.isCleanUp) return this.deleteFirst(holder, fate, what);
    const canRelease = release && !isFixed && holder.lifecycle.phase === 'live';
    if (canRelease && (!isLeaving || ((await usable?.(new InstanceState(this.evaluator, holder))) ?? true))) {
      await this.unblock(holder, { kind: 'release', keys: [key] });
      this.steps.push({ kind: 'release', instance: holder, fate, keys: [key] });
    } else if (isLeaving) await this.deleteFirst(holder, fate, what);
    // The clean-up comes after every update.
    else if (!(this.isCleanUp && fate.update)) await this.updateFirst(holder, fate, what);
  }

  private async updateFirst(holder: Instance, fate: Fate, what = 'what is needed'): Promise<void> {
    const decision = fate.update;
    if (this.steps.some((step) => step.instance === holder && step.kind === 'update')) return;
    if (!decision || hasUnknown(decision.desired.values) || this.updating.has(holder)) {
      const message = `${named(holder)} holds ${what}, and cannot let go of it first.`;
      return void this.obstacles.push({
        message,
        suggestion: `Change or remove ${named(holder)} in an update of its own.`,
      });
    }
    await this.beforeChange(holder, decision, fate.keys);
    this.steps.push({ kind: 'update', instance: holder, fate, decision });
  }

  private async deleteFirst(holder: Instance, fate: Fate, what = 'what is needed'): Promise<void> {
    if (this.deleted.has(holder)) return;
    if (isRetained(holder)) {
      const message = `${named(holder)} holds ${what}, and its deletion policy keeps it in the cloud.`;
      return void this.obstacles.push({ message, suggestion: 'Drop that policy in an update of its own.' });
    }
    this.deleted.add(holder);
    const ids = holder.physicalId === undefined ? [holder.id] : [holder.id, holder.physicalId];
    for (const referrer of new Set(ids.flatMap((id) => this.holdings.referrersOf(id)))) {
      if (referrer === holder || referrer.lifecycle.phase === 'planned' || isRetained(referrer)) continue;
      const itsFate = await this.prospects.fateOf(referrer);
      if (await this.goesAlong(referrer, itsFate, holder)) await this.deleteFirst(referrer, itsFate);
    }
    await this.unblock(holder, { kind: 'delete', isFirst: true });
    this.steps.push({ kind: 'delete', instance: holder, fate });
  }

  /** What is leaving anyway goes before what it refers to. But a replacement that holds data never goes early for that. */
  private async goesAlong(referrer: Instance, { kind, certain }: Fate, holder: Instance): Promise<boolean> {
    const isRemoved = kind === 'removed' && certain;
    const namesIt = idsIn(referrer.values).has(holder.physicalId ?? '');
    const { identity } = this.holdings.keysOf(referrer);
    if (kind === 'stays' || !(namesIt || (isRemoved && referrer.requires.includes(holder.id)))) return false;
    if (!namesIt && identity !== undefined && (await this.holdings.isWanted(identity, referrer))) return false;
    return (namesIt && isRemoved) || (await removalEffectOf(this.evaluator, referrer, false))?.impact !== 'data';
  }

  private async unblock(instance: Instance, step: BlockedStep<Properties>): Promise<void> {
    const { blockers } = this.evaluator.findType(instance)?.handlers ?? {};
    if (!blockers || instance.physicalId === undefined) return;
    for (const blocker of await blockers(new InstanceState(this.evaluator, instance), step))
      await this.removeBlocker(instance, blocker);
  }

  private async removeBlocker(blocked: Instance, { what, heldBy, claim, needs, isOnlyNamed }: Blocker): Promise<void> {
    const holdersOf = (key: string): Instance[] =>
      this.holdings.holdersOf(key).filter((other) => other !== blocked && !other.placement.external);
    const key = heldBy.find((each) => holdersOf(each).length > 0);
    if (key === undefined) {
      const message = `${named(blocked)} cannot go or change while ${what} uses it, and this stack cannot move that.`;
      if (what) this.obstacles.push({ message, suggestion: 'Remove that first.', isForeign: true });
      return;
    }
    for (const holder of holdersOf(key)) {
      const fate = await this.prospects.fateOf(holder);
      if (isOnlyNamed && fate.kind === 'stays') {
        if (this.isCleanUp && !fate.update) this.obstacles.push(stillUsed(holder, blocked));
        continue;
      }
      const mustReturn = fate.kind === 'stays' && (!fate.update || hasKey(fate.keys, key));
      const met = mustReturn && needs ? await Promise.all(needs.map((need) => this.prospects.mayHave(need))) : [true];
      // What is retained must be left in the cloud as it is, which `deleteFirst` reports.
      if (fate.kind !== 'stays' && isRetained(holder) && what) await this.deleteFirst(holder, fate, what);
      else if (met.includes(true)) await this.moveAside(holder, fate, claim ?? key, what);
      else {
        const message = `${named(holder)} stays, and ${what} needs what this takes from ${named(blocked)}.`;
        this.obstacles.push({ message, suggestion: `Change or remove ${named(holder)} too.` });
      }
    }
  }
}
