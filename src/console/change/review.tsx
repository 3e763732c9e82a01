// The only place that applies a goal, and it passes on the approval of the plan that it shows.

import type { VNode } from 'preact';
import type { PlanReport, Target } from '../../app/index.js';
import { onSubmit } from '../parts/field.js';
import { Diagnostics, Loaded, Problem } from '../parts/notices.js';
import { counted } from '../parts/status.js';
import { useAction, useRemote } from '../remote.js';
import { go, stackHref } from '../routing.js';
import { call } from '../service.js';
import { Diff } from './diff.js';

interface Props {
  /** The stack's id, or the name of a new one. */
  readonly name: string;
  /** It is planned again if it is another object. */
  readonly target: Target;
  readonly verb: string;
  /** What to say of an empty plan, which there is then no point in applying. */
  readonly unchanged?: string;
  /** Throws if the plan must not be applied after all. */
  check?(): Promise<void>;
  onBack?(): void;
}

export function Review({ name, target, verb, unchanged, check, onBack }: Props): VNode {
  const plan = useRemote(target, () => call('plan', { stack: name, target }));
  const { run, isBusy, error } = useAction();
  const { valid, changes = [], approval } = plan.data ?? {};
  const mayApply = valid && !(unchanged && changes.length === 0);
  const { destructive = [], deferred = [], dataLoss = [] } = approval ?? {};
  const losses = new Set([...destructive, ...deferred, ...dataLoss]).size;
  const isNewGoal = 'input' in target || 'present' in target;

  async function apply(data: FormData): Promise<void> {
    await check?.();
    const { id } = await call('up', { stack: name, target, approval, rollback: data.has('rollback') || undefined });
    go(stackHref(id));
  }
  const show = ({ diagnostics, stack_changes }: PlanReport): VNode => (
    <>
      <Diagnostics list={diagnostics} />
      {valid && changes.length === 0 && <p class="card empty">{unchanged ?? 'No resource changes.'}</p>}
      {valid && <Diff changes={changes} stack_changes={stack_changes} />}
    </>
  );
  return (
    <>
      <Loaded remote={plan}>{show}</Loaded>
      <Problem error={error} />
      {(onBack || mayApply) && (
        <form class="row footer" onSubmit={onSubmit((data) => run(() => apply(data)))}>
          {onBack && (
            <button type="button" onClick={onBack}>
              Back
            </button>
          )}
          {mayApply && (
            <button type="submit" class={losses > 0 ? 'primary danger' : 'primary'} disabled={isBusy}>
              {verb}
            </button>
          )}
          {mayApply && losses > 0 && (
            <label class="row">
              <input type="checkbox" required /> I accept that {counted(losses, 'resource')} may be replaced
              {dataLoss.length > 0 ? ', erased' : ''} or deleted
            </label>
          )}
          {mayApply && isNewGoal && (
            <label class="row">
              <input type="checkbox" name="rollback" /> Roll back if it fails
            </label>
          )}
        </form>
      )}
    </>
  );
}
