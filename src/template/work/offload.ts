// Work that cannot be sliced is tried briefly on this thread. If that is not enough, a thread that can be ended does it.
import { Fault, quote } from '../diagnostics/fault.js';
import { identical } from '../values/identical.js';
import type { Value } from '../values/value.js';
import { currentStep, type Step } from './budget.js';
import { type Parcel, pack, unpack } from './parcel.js';
import { inSlices } from './slices.js';

export type JobName = 'yaml' | 'yaql' | 'pattern' | 'locate';

export type JobReply = { readonly milliseconds: number } & (
  | { readonly result: Parcel }
  | {
      readonly message: string;
      readonly discreetMessage: string;
      readonly suggestion?: string;
      readonly about?: Fault['about'];
    }
);

export type JobRunner = (projectId: string, name: JobName, input: Parcel) => Promise<JobReply>;

const TRIAL_MS = 10;
const TOO_SLOW = Symbol('too slow');

let runner: JobRunner | undefined;
let trialEnd = Infinity;

/** A process that serves several projects calls this. Without it, all work stays on the calling thread. */
export function offloadTo(given: JobRunner): void {
  runner = given;
}

export const isOffloading = (): boolean => runner !== undefined;

/** The milliseconds that are left of the trial in hand. */
export const trialTime = (): number => trialEnd - performance.now();

export function endTrial(): never {
  throw TOO_SLOW;
}

interface Job {
  readonly input: Value;
  reply?: JobReply;
}

function trial(step: Step, work: () => Value): Value | typeof TOO_SLOW {
  const outer = trialEnd;
  trialEnd = performance.now() + TRIAL_MS;
  try {
    return work();
  } catch (error) {
    if (error !== TOO_SLOW || step.pending) throw error;
    return TOO_SLOW;
  } finally {
    trialEnd = outer;
  }
}

/** What `work` gives, which the job `name` also gives for `input`. Work that cannot notice a trial's end `isLong`. */
export function offloaded(name: JobName, input: Value, work: () => Value, isLong = false): Value {
  const step = currentStep();
  step?.check();
  if (!runner || !step?.maySuspend) return work();
  const jobs = (step.memo.get(offloaded) ?? []) as (Job & { name: JobName })[];
  let job = jobs.find((each) => each.name === name && identical(each.input, input));
  if (!job) {
    const result = isLong ? TOO_SLOW : trial(step, work);
    if (result !== TOO_SLOW) return result;
    job = { name, input };
    step.memo.set(offloaded, [...jobs, job]);
  }
  const started = job;
  const { reply } = started;
  if (!reply) {
    const parcel = inSlices(started, () => pack(started.input));
    return step.suspend(
      runner(step.budget.projectId, name, parcel).then((given) => {
        started.reply = given;
        step.budget.spendTime(given.milliseconds);
      }),
    );
  }
  if ('result' in reply) return inSlices(reply, () => unpack(reply.result));
  throw new Fault((how) => (how === quote ? reply.message : reply.discreetMessage), reply.suggestion, reply.about);
}
