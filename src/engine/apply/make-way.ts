// Takes the steps that must come before another: deletes, releases and updates of what is in its way.

import { objectKey } from '../../plugin/index.js';
import { holdingsOf } from '../evaluate/holdings.js';
import { type Instance, isRecorded, pathOf, transition } from '../model/instance.js';
import { isReleased } from '../model/lifecycle.js';
import { safeReason } from '../model/secrets.js';
import { Clearing, type ClearingStep } from '../plan/clearing.js';
import { movedFault } from '../plan/decide.js';
import { removalEffectOf } from '../plan/effects.js';
import { HandlerContext } from '../run/handler-context.js';
import { perRun, type Run } from '../run/run.js';
import { foresightOf } from './foresight.js';
import { remove, retire } from './remove.js';
import { checkUpdate, update } from './update.js';

/** The instances that some resource is at work on, each with the end of that work. */
export const locksOf = perRun(() => new Map<Instance, Promise<void>>());

/** The instances that have released something in this run, the first first. */
export const releasedIn = perRun(() => new Set<Instance>());

function lock(run: Run, instances: readonly Instance[]): () => void {
  const locks = locksOf(run);
  let end = (): void => {};
  const ended = new Promise<void>((resolve) => {
    end = resolve;
  });
  for (const instance of instances) locks.set(instance, ended);
  return () => {
    for (const instance of instances) if (locks.get(instance) === ended) locks.delete(instance);
    end();
  };
}

/** Throws what would stop a step, before any is taken. */
async function checkAhead(run: Run, step: ClearingStep, all: readonly ClearingStep[]): Promise<void> {
  const { instance, fate } = step;
  const { evaluator } = run;
  if (step.kind === 'update') return checkUpdate(run, instance, step.decision);
  if (fate.kind === 'stays') return;
  const [path, layout] = [pathOf(instance).join('/'), evaluator.layouts.get(run.tree.root)];
  const fault = instance.current && fate.kind === 'removed' && layout && movedFault(run.tree, layout, instance);
  if (fault) throw new Error(`${path} ${fault}`);
  run.gate.checkAhead(instance, fate.kind === 'replaced' ? 'replace' : 'delete');
  if (step.kind === 'release') return;
  const effect = await removalEffectOf(evaluator, instance, false);
  await run.gate.check({ instance, verb: 'delete', effect });
  for (const { physicalId } of effect?.cascades ?? []) {
    for (const holder of holdingsOf(evaluator).holdersOf(objectKey(physicalId))) {
      if (all.some((other) => other.instance === holder) || (await foresightOf(run).fateOf(holder)).kind !== 'stays')
        continue;
      throw new Error(
        `Deleting "${path}" would also delete "${pathOf(holder).join('/')}", which stays in the template.`,
      );
    }
  }
}

async function take(run: Run, step: ClearingStep): Promise<void> {
  const { instance } = step;
  if (!isRecorded(instance)) return;
  if (step.kind === 'update') return update(run, instance, step.decision);
  if (step.kind === 'delete') {
    retire(run, instance);
    return remove(run, instance);
  }
  // The clean-up may have begun to delete it meanwhile.
  if (instance.lifecycle.phase !== 'live') return remove(run, instance);
  const context = new HandlerContext(run, instance, isReleased(instance.lifecycle));
  transition(run.journal, instance, { kind: 'released' });
  releasedIn(run).add(instance);
  await context.record({});
  await run.evaluator.typeOf(instance).handlers.release?.(context, step.keys);
}

export interface ClearedWay {
  readonly givers: ReadonlySet<Instance>;
  /** Lets other work reach the instances again. Until then, nothing takes back what it has released. */
  unlock(): void;
}

/**
 * Takes the steps that `find` adds to a clearing. All the instances concerned, and those in `also`, are locked at once,
 * so two resources that need something of each other take turns.
 */
export async function makeWay(
  run: Run,
  find: (clearing: Clearing) => Promise<void>,
  also: () => readonly Instance[] = () => [],
): Promise<ClearedWay> {
  const [foresight, locks] = [foresightOf(run), locksOf(run)];
  for (;;) {
    const clearing = new Clearing(run.evaluator, foresight);
    await find(clearing);
    const { steps, givers, obstacles } = clearing;
    const concerned = [...steps.map(({ instance }) => instance), ...givers, ...also()];
    const busy = concerned.flatMap((instance) => locks.get(instance) ?? []);
    const isOutdated =
      steps.some(({ instance, fate }) => foresight.contradicts(instance, fate)) || !concerned.every(isRecorded);
    if (busy.length > 0 || (isOutdated && steps.length + givers.size > 0)) {
      await Promise.all(busy);
      continue;
    }
    const obstacle = obstacles.find(({ isForeign }) => !isForeign);
    const values = concerned.map((instance) => instance.values);
    if (obstacle) throw new Error(safeReason(`${obstacle.message} ${obstacle.suggestion}`, values));
    const unlock = lock(run, concerned);
    try {
      for (const step of steps) await checkAhead(run, step, steps);
      for (const step of steps) await take(run, step);
      return { givers, unlock };
    } catch (error) {
      unlock();
      throw error;
    }
  }
}
