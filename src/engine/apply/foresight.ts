// What a run knows of its own future: the decisions that it has taken, and for the rest a plan, made when first needed.

import { Evaluator } from '../evaluate/evaluator.js';
import { allKeys, append, desiredKeys, hasKey, holdingsOf, type Keys, NO_KEYS } from '../evaluate/holdings.js';
import { type Instance, isOutgoing, isRecorded } from '../model/instance.js';
import type { Fate, Prospects } from '../plan/clearing.js';
import type { Decision } from '../plan/decide.js';
import { refreshOf } from '../plan/drift.js';
import type { Outlook } from '../plan/outlook.js';
import { planTree } from '../plan/plan-tree.js';
import { perRun, type Run } from '../run/run.js';
import { restoringIn } from './snapshots.js';

const REMOVED: Fate = { kind: 'removed', certain: true, keys: NO_KEYS };

class Foresight implements Prospects {
  /** While the template's walk goes on, some resources are still to be decided. */
  isWalking = false;
  private readonly reached = new Set<Instance>();
  private readonly fates = new Map<Instance, Fate>();
  /** By key, the instances whose change is decided and not yet done. */
  private readonly taking = new Map<string, Set<Instance>>();
  private planned: Promise<Outlook | undefined> | undefined;

  constructor(private readonly run: Run) {}

  /** Gives the keys that the instance is about to have. `replaced` is the instance that gives way to it. */
  decided(instance: Instance, decision: Decision, replaced: Instance | undefined): Keys {
    const { action } = decision.difference;
    const { evaluator } = this.run;
    this.reached.add(instance);
    this.fates.delete(instance);
    if (action === 'none' && !replaced) return NO_KEYS;
    const keys = desiredKeys(evaluator, instance, decision.desired);
    this.fates.set(instance, {
      kind: 'stays',
      certain: true,
      keys,
      update: action === 'update' ? decision : undefined,
    });
    if (replaced) this.fates.set(replaced, { kind: 'replaced', certain: true, keys });
    for (const key of allKeys(keys)) append(this.taking, key, instance);
    return keys;
  }

  passedOver(instance: Instance): void {
    this.reached.add(instance);
  }

  done(instance: Instance): void {
    this.fates.delete(instance);
  }

  /** Whether a fate that was foreseen may have been overtaken by a decision. */
  contradicts(instance: Instance, { kind, update }: Fate): boolean {
    if (!this.reached.has(instance) || isOutgoing(instance)) return false;
    return kind !== 'stays' || update !== this.fates.get(instance)?.update;
  }

  async fateOf(instance: Instance): Promise<Fate> {
    const outlook = this.reached.has(instance) || isOutgoing(instance) ? undefined : await this.outlook();
    const fate = this.fates.get(instance);
    if (isOutgoing(instance)) return fate?.kind === 'replaced' ? fate : REMOVED;
    if (outlook && !this.reached.has(instance)) return outlook.fateOf(instance);
    return fate ?? { kind: 'stays', certain: true, keys: holdingsOf(this.run.evaluator).keysOf(instance) };
  }

  async isWanted(key: string, asker?: Instance): Promise<boolean> {
    const holdings = holdingsOf(this.run.evaluator);
    const keeps = (other: Instance): boolean => {
      const isSettled = this.reached.has(other) || !this.isWalking;
      if (other.id === asker?.id || !isSettled || isOutgoing(other) || !isRecorded(other)) return false;
      return hasKey(this.fates.get(other)?.keys ?? holdings.keysOf(other), key);
    };
    const isTaken = (): boolean => [...(this.taking.get(key) ?? []), ...holdings.holdersOf(key)].some(keeps);
    return isTaken() || ((await this.outlook())?.wanting(key, asker).length ?? 0) > 0 || isTaken();
  }

  async mayHave(key: string): Promise<boolean> {
    return (await this.isWanted(key)) || ((await (await this.outlook())?.mayHave(key)) ?? false);
  }

  private async outlook(): Promise<Outlook | undefined> {
    if (!this.isWalking) return undefined;
    this.planned ??= this.plan();
    return this.planned;
  }

  private async plan(): Promise<Outlook | undefined> {
    const { evaluator, tree, options } = this.run;
    const layout = evaluator.layouts.get(tree.root);
    const rules = { refresh: refreshOf(options.request), restoring: await restoringIn(this.run) };
    const planning = new Evaluator({ ...evaluator.options, makesNothing: true });
    return layout && (await planTree(planning, layout, rules)).outlook;
  }
}

export const foresightOf = perRun((run) => new Foresight(run));
