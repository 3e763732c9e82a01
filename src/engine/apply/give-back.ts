// Returns to instances what they have released: at the end of an update, and at once if what wanted it has failed.

import { clashWith, holdingsOf } from '../evaluate/holdings.js';
import { messageOf } from '../model/errors.js';
import { type Instance, isOutgoing, isRecorded } from '../model/instance.js';
import { isReleased } from '../model/lifecycle.js';
import { safeReason } from '../model/secrets.js';
import { HandlerContext } from '../run/handler-context.js';
import type { Run } from '../run/run.js';
import { perform } from '../run/step.js';
import { releasedIn } from './make-way.js';
import { remove, retire } from './remove.js';
import { reclaim } from './update.js';

/** What blocks a release is released before it, so the way back is the reverse. */
const stillReleased = (run: Run): Instance[] =>
  [...releasedIn(run)].reverse().filter((instance) => isRecorded(instance) && isReleased(instance.lifecycle));

/** For the instances that stay, and that stepped aside after the walk had passed them. */
export async function reconnect(run: Run): Promise<void> {
  for (const instance of stillReleased(run).filter((each) => !isOutgoing(each)))
    await perform(run, instance, 'UPDATE', (context) => reclaim(run, instance, context));
}

async function giveBackTo(run: Run, instance: Instance): Promise<void> {
  const holdings = holdingsOf(run.evaluator);
  const clashing = holdings
    .keysOf(instance)
    .claims.flatMap((claim) =>
      holdings.holdersOf(claim.key).filter((other) => clashWith(holdings.keysOf(other), claim)),
    );
  const rivals = new Set(clashing.filter((other) => other !== instance && !isOutgoing(other)));
  const hasJustFailed = (rival: Instance): boolean =>
    rival.lifecycle.phase === 'creating' && run.gate.isOwn({ instance: rival, verb: 'delete' });
  if (![...rivals].every(hasJustFailed)) return;

  const replacement = [...rivals].find(({ stack, name }) => stack === instance.stack && name === instance.name);
  const reason = replacement?.reason;
  for (const rival of rivals) retire(run, rival);
  if (replacement) instance.current = true;
  run.journal.touch(instance);
  for (const rival of rivals) await remove(run, rival);
  if (replacement) run.setStatus(instance, 'UPDATE', 'FAILED', reason);
  await reclaim(run, instance, new HandlerContext(run, instance, true));
}

/** After a failure. What cannot be given back stays marked as released, so the next operation sees to it. */
export async function giveBack(run: Run): Promise<void> {
  const released = run.halt.stopped ? [] : stillReleased(run);
  if (released.length > 0) run.halt.allowWaits();
  for (const instance of released) {
    await giveBackTo(run, instance).catch((error) => {
      const cause = safeReason(messageOf(error), run.secretsAround(instance));
      run.journal.note(instance, { reason: `It could not take back what it gave up: ${cause}` });
    });
  }
}
