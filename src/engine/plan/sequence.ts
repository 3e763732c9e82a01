// What a plan says of order: the objects that are handed over, what goes first, and what no order can carry out.

import type { Problem } from '../../template/index.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { clashWith, holdingsOf } from '../evaluate/holdings.js';
import { REFUSED_CHANGE } from '../model/errors.js';
import { type Instance, isRetained, pathOf } from '../model/instance.js';
import { isReleased } from '../model/lifecycle.js';
import { safeReason } from '../model/secrets.js';
import { Clearing, type ClearingStep, type Obstacle } from './clearing.js';
import type { Outlook } from './outlook.js';
import { mayRemove, type PlacedItem } from './plan-item.js';
import { cannotCreateFirst } from './rules.js';

export class Sequence {
  /** By instance, a sentence on what happens to it out of the usual order. */
  readonly notes = new Map<Instance, string>();
  readonly deletedFirst = new Set<Instance>();
  /** The instances that stay, but give something up for a while. */
  readonly interrupted = new Set<Instance>();
  readonly problems: Problem[] = [];

  constructor(
    private readonly evaluator: Evaluator,
    private readonly outlook: Outlook,
  ) {}

  async work(all: readonly PlacedItem[]): Promise<this> {
    await Promise.all(all.map((placed) => this.placeChange(placed)));
    await Promise.all(all.map((placed) => this.placeRemoval(placed)));
    for (const placed of all) {
      const { instance, decision, certain } = placed.item;
      if (!instance || decision?.rules?.replace !== 'create_first' || !this.deletedFirst.has(instance)) continue;
      const suggestion = 'Give the new one a name or an address of its own, or drop that rule.';
      this.report(placed, { message: cannotCreateFirst(placed.path), suggestion }, certain);
    }
    return this;
  }

  /** The item that takes the instance's object over, if one does. */
  successorOf(instance: Instance): PlacedItem | undefined {
    return this.deletedFirst.has(instance) ? undefined : this.outlook.successorOf(instance);
  }

  private async placeChange(placed: PlacedItem): Promise<void> {
    const { subject, decision } = placed.item;
    if (!subject || !decision || decision.desired.externalId !== undefined) return;
    if (decision.difference.action === 'none' && !isReleased(subject.lifecycle)) return;
    const clearing = new Clearing(this.evaluator, this.outlook);
    await clearing.beforeChange(subject, decision, this.outlook.keysOf(placed));
    for (const step of clearing.steps) this.note(step, placed);
    for (const obstacle of [...this.rivals(placed, subject), ...clearing.obstacles])
      this.report(placed, obstacle, placed.item.certain);
    for (const giver of clearing.givers) {
      const note = `It takes over from "${pathOf(giver).join('/')}".`;
      if (giver !== decision.prior) this.notes.set(subject, note);
    }
  }

  /** Other resources of the new template that want what this one newly claims. */
  private *rivals(placed: PlacedItem, subject: Instance): Generator<Obstacle> {
    const keys = this.outlook.keysOf(placed);
    for (const claim of keys.claims) {
      if (!claim.what || clashWith(holdingsOf(this.evaluator).keysOf(subject), claim)) continue;
      for (const other of this.outlook.wanting(claim.key, subject)) {
        const theirs = this.outlook.keysOf(other);
        const isPart = theirs.parts.has(keys.identity ?? '') || keys.parts.has(theirs.identity ?? '');
        if (isPart || other.item.deferred || !clashWith(theirs, claim)?.what) continue;
        const message = `"${placed.path}" and "${other.path}" cannot both have ${claim.what}.`;
        yield { message, suggestion: 'Change or remove one of them.' };
      }
    }
  }

  private async placeRemoval(placed: PlacedItem): Promise<void> {
    const { instance, certain } = placed.item;
    if (!instance || !mayRemove(placed.item) || isRetained(instance)) return;
    if (this.deletedFirst.has(instance) || this.successorOf(instance)) return;
    const clearing = new Clearing(this.evaluator, this.outlook);
    await clearing.beforeCleanUp(instance);
    for (const step of clearing.steps) if (step.fate.kind === 'stays') this.note(step, placed);
    for (const obstacle of clearing.obstacles) this.report(placed, obstacle, certain && !obstacle.isForeign);
  }

  private note({ kind, instance, fate }: ClearingStep, { item, path }: PlacedItem): void {
    if (this.deletedFirst.has(instance)) return;
    const subject = fate.kind === 'replaced' ? 'The old one' : 'It';
    const other = item.instance === instance ? 'its replacement' : `"${path}"`;
    const verb = { delete: 'is deleted', release: 'is disconnected', update: 'is updated' }[kind];
    const isInterrupted = kind === 'release' && fate.kind === 'stays';
    const ending = isInterrupted ? ', and then connected again' : '';
    this.notes.set(instance, `${subject} ${verb} first, to make way for ${other}${ending}.`);
    if (kind === 'delete') this.deletedFirst.add(instance);
    if (isInterrupted) this.interrupted.add(instance);
  }

  private report({ item, place }: PlacedItem, { message, suggestion }: Obstacle, isSure: boolean): void {
    const text = safeReason(message, [item.values, item.instance?.values ?? null]);
    this.problems.push({
      severity: isSure ? 'error' : 'warning',
      ...place,
      message: text,
      suggestion,
      code: REFUSED_CHANGE,
    });
  }
}
