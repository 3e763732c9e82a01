// The only place that applies a goal, and it passes on the approval of the plan that it shows.

import type { VNode } from 'preact';
import { useEffect, useMemo, useReducer, useState } from 'preact/hooks';
import type { PlanReport, Target } from '../../app/index.js';
import { onSubmit } from '../parts/field.js';
import { Diagnostics, Loaded, Refusal } from '../parts/notices.js';
import { counted, Time } from '../parts/status.js';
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
  /** Whether the stack rolls back on failure. If it is given, the user may change that. */
  readonly rollback?: boolean;
  /** Throws if the plan must not be applied after all. */
  check?(): Promise<void>;
  onPlan?(plan: PlanReport): void;
  onApplied?(): void;
  onBack?(): void;
}

function Consent({ approval: { destructive, deferred, dataLoss } }: PlanReport): VNode | null {
  const losses = new Set([...destructive, ...deferred, ...dataLoss]).size;
  if (losses === 0) return null;
  return (
    <label class="row consent">
      <input type="checkbox" required /> I accept that {counted(losses, 'resource')} may be replaced
      {dataLoss.length > 0 ? ', erased' : ''} or deleted
    </label>
  );
}

export function Review({ name, target, verb, unchanged, check, onPlan, onApplied, onBack, ...stack }: Props): VNode {
  const [readings, readAgain] = useReducer((count: number, _: unknown) => count + 1, 0);
  const key = useMemo(() => ({}), [target, readings]);
  const remote = useRemote(key, async () => ({
    ...(await call('plan', { stack: name, target })),
    time: new Date().toISOString(),
  }));
  const plan = remote.data;
  useEffect(() => plan && onPlan?.(plan), [plan]);
  const [chosenRollback, chooseRollback] = useState<boolean>();
  const rollback = chosenRollback ?? stack.rollback;
  const { run, isBusy, error } = useAction();
  const mayApply = plan?.valid && !(unchanged && plan.changes.length === 0);

  async function apply(): Promise<void> {
    await check?.();
    const { id } = await call('up', { stack: name, target, approval: plan?.approval, rollback });
    onApplied?.();
    go(stackHref(id));
  }
  const show = ({ valid, diagnostics, changes, stack_changes }: PlanReport): VNode => (
    <>
      <Diagnostics list={diagnostics} />
      {valid && changes.length === 0 && <p class="card empty">{unchanged ?? 'No resource changes.'}</p>}
      {valid && <Diff changes={changes} stack_changes={stack_changes} />}
    </>
  );
  return (
    <>
      <p class="row muted">
        {plan && (
          <span>
            Read at <Time time={plan.time} />
          </span>
        )}
        <button type="button" class="link" disabled={!plan && !remote.error} onClick={readAgain}>
          Read again
        </button>
      </p>
      <Loaded remote={remote}>{show}</Loaded>
      <Refusal error={error} />
      {(onBack || mayApply) && (
        <form class="row footer" onSubmit={onSubmit(() => run(apply))}>
          {mayApply && <Consent {...plan} />}
          {mayApply && rollback !== undefined && (
            <label class="row consent">
              <input type="checkbox" checked={rollback} onChange={() => chooseRollback(!rollback)} /> Roll back if it
              fails
            </label>
          )}
          {onBack && (
            <button type="button" onClick={onBack}>
              Back
            </button>
          )}
          {mayApply && (
            <button type="submit" class="primary" disabled={isBusy}>
              {verb}
            </button>
          )}
        </form>
      )}
    </>
  );
}
