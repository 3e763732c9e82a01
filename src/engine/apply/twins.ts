// A create with no clear answer may be carried out after it was sent again, or after its instance was deleted. Its
// marker is kept as a doubt, and operations delete whatever else turns up with that marker.

import { CloudError, type Context, SeveralFound } from '../../plugin/index.js';
import { isInterruption, messageOf } from '../model/errors.js';
import { type Instance, mergeData, StackNode } from '../model/instance.js';
import { type Doubt, instanceFromRecord } from '../model/instance-record.js';
import type { Properties } from '../model/properties.js';
import { safeReason } from '../model/secrets.js';
import { HandlerContext } from '../run/handler-context.js';
import type { Run } from '../run/run.js';

/** A look that comes this long after the create is the last. */
const DOUBT_MS = 24 * 3_600_000;

/** For an instance that is not in the tree, so that nothing of it may be written. */
class TwinContext extends HandlerContext {
  /** A type that finds by a unique key might find what someone else has made since. */
  hasUsedMarker = false;

  override get marker(): string {
    this.hasUsedMarker = true;
    return this.instance.id;
  }

  override get defaultName(): (limit?: number) => string {
    const defaultName = super.defaultName;
    return (limit) => {
      this.hasUsedMarker = true;
      return defaultName(limit);
    };
  }

  override get record(): Context<Properties>['record'] {
    return async ({ data = {} }) => mergeData(this.instance, data);
  }
}

async function findTwins(run: Run, doubted: Instance): Promise<string[]> {
  const context = new TwinContext(run, { ...doubted, physicalId: undefined }, true);
  const ids = new Set<string | undefined>();
  try {
    ids.add(await run.evaluator.findType(doubted)?.handlers.find?.(context));
  } catch (error) {
    if (error instanceof SeveralFound) for (const id of error.ids) ids.add(id);
    // Only trouble that may pass is worth stopping for. The twin's network, for one, may be gone by now.
    else if (isInterruption(error) || (error instanceof CloudError && error.status >= 500)) throw error;
  }
  const twins = new Set([...ids].filter((id): id is string => id !== undefined && id !== doubted.physicalId));
  if (twins.size === 0 || !context.hasUsedMarker) return [];
  for (const { physicalId } of await run.evaluator.project.recordsOf(twins)) twins.delete(physicalId);
  return [...twins];
}

async function settle(run: Run, { record, stackName, time }: Doubt): Promise<void> {
  const { tree, journal, evaluator, clock } = run;
  const siblings = tree.stacks.get(record.stackId)?.named(record.name);
  const own = siblings?.find(({ id }) => id === record.id);
  // An instance that still lacks an object will take over what it finds.
  if (own && own.physicalId === undefined) return;
  const stack = new StackNode({ ...tree.root.row, id: record.stackId, name: stackName }, undefined);
  const doubted = instanceFromRecord(stack, record);
  for (const physicalId of await findTwins(run, doubted)) {
    await evaluator.typeOf(doubted).handlers.delete?.(new TwinContext(run, { ...doubted, physicalId }, true));
    const reason = `Deleted ${physicalId}, which the cloud had made late for an unanswered call.`;
    journal.noteAbout(doubted, { physicalId, action: 'DELETE', status: 'COMPLETE', reason });
  }
  if (clock.now() - time < DOUBT_MS) return;
  if (own) {
    own.features.doubtedAt = undefined;
    journal.touch(own);
  }
  journal.endDoubt(record.id);
}

/** Deletes the twins that have turned up. Unless this is the stack's `last` look, a failure is left for the next. */
export async function removeTwins(run: Run, look?: 'last'): Promise<void> {
  if (run.journal.hasUnwrittenDoubts) await run.journal.commit();
  // The newest come first, since they may use the older ones.
  const doubts = await run.evaluator.store.tree(run.tree.root.row.id).doubts<Doubt>();
  for (const doubt of doubts.sort((a, b) => b.time - a.time)) {
    if (run.halt.reason) throw run.halt.reason;
    await settle(run, doubt).catch((error) => {
      if (look && isInterruption(error)) throw error;
      const { values } = instanceFromRecord(run.tree.root, doubt.record);
      const cause = safeReason(messageOf(error), values);
      const failure = new Error(`A twin of ${doubt.record.name} may be left in the cloud: ${cause}`);
      if (!look) return run.options.onError(failure);
      run.scheduleRetry(doubt.record.id, error);
      throw failure;
    });
  }
}
