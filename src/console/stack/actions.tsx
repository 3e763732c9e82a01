import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { PlanReport } from '../../app/index.js';
import { Diff } from '../change/diff.js';
import { Confirm } from '../parts/confirm.js';
import { Field } from '../parts/field.js';
import { Loaded } from '../parts/notices.js';
import { useRemote } from '../remote.js';
import { stackHref } from '../routing.js';
import { call } from '../service.js';
import { Protection } from './protection.js';
import { isSuspended, type StackView } from './view.js';

function Cancel({ stack: { id, name, status, operation }, refresh }: StackView): VNode {
  async function cancel(data: FormData): Promise<void> {
    const approval = data.has('rollback')
      ? (await call('plan', { stack: id, target: { undo: true } })).approval
      : undefined;
    if (approval && approval.dataLoss.length > 0)
      throw new Error(
        `A rollback would lose the data of ${approval.dataLoss.join(', ')}. Cancel without it, and review a rollback under History.`,
      );
    const rollback = approval !== undefined;
    await call('cancel', { stack: id, operation: operation ?? undefined, rollback, approval }).then(refresh);
  }
  return (
    <Confirm
      label="Cancel"
      yes="Cancel the operation"
      question={`Cancel the operation on ${name}?`}
      isDangerous
      act={cancel}
    >
      <p>Calls in flight finish, and nothing more starts. Without a rollback the stack is left failed.</p>
      {/^(CREATE|UPDATE)/.test(status) && (
        <label class="row">
          <input type="checkbox" name="rollback" /> Roll back afterwards
        </label>
      )}
    </Confirm>
  );
}

/** It is planned when the dialog opens, and the delete is held to that plan. */
function Deletion({ id, onPlan }: { id: string; onPlan(approval?: PlanReport['approval']): void }): VNode {
  const plan = useRemote(id, () => call('plan', { stack: id, target: { delete: true } }));
  useEffect(() => onPlan(plan.data?.approval), [plan.data]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a long plan scrolls, which the keyboard must be able to do
    <section class="column scrolling" aria-label="What goes" tabIndex={0}>
      <Loaded remote={plan}>{(shown) => <Diff {...shown} />}</Loaded>
    </section>
  );
}

/** A protected stack's dialog opens too, and shows the refusal of its plan. */
function Delete({ stack: { id, name }, refresh }: StackView): VNode {
  const [approval, setApproval] = useState<PlanReport['approval']>();
  async function remove(data: FormData): Promise<void> {
    if (data.get('name') !== name) throw new Error("That is not the stack's name.");
    await call('down', { stack: id, approval }).then(refresh);
  }
  return (
    <Confirm
      label="Delete"
      yes="Delete the stack"
      question={`Delete ${name}?`}
      isDangerous
      isWaiting={!approval}
      act={remove}
    >
      <p>This cannot be undone.</p>
      <Deletion id={id} onPlan={setApproval} />
      <Field label="Type the stack's name">{(own) => <input {...own} name="name" autocomplete="off" required />}</Field>
    </Confirm>
  );
}

export function Actions(view: StackView): VNode {
  const { stack, mayStart, refresh } = view;
  const { id, name, status } = stack;
  if (!mayStart) return <Cancel {...view} />;
  const mayResume = status === 'SUSPEND_COMPLETE' || /^(SUSPEND|RESUME)_FAILED$/.test(status);
  const maySuspend = status !== 'SUSPEND_COMPLETE' && /COMPLETE$|^(SUSPEND|SCALE)_FAILED$/.test(status);
  return (
    <>
      {!isSuspended(stack) && (
        <a class="button primary" href={stackHref(id, 'update')}>
          Update
        </a>
      )}
      {mayResume && (
        <Confirm
          label="Resume"
          question={`Resume ${name}?`}
          act={() => call('act', { stack: id, action: 'RESUME' }).then(refresh)}
        >
          <p>Its servers and other resources start again.</p>
        </Confirm>
      )}
      {maySuspend && (
        <Confirm
          label="Suspend"
          question={`Suspend ${name}?`}
          act={() => call('act', { stack: id, action: 'SUSPEND' }).then(refresh)}
        >
          <p>Its servers stop, and it takes no update or signal until it is resumed.</p>
        </Confirm>
      )}
      {stack.interrupted && <Cancel {...view} />}
      <Protection {...view} />
      <Delete {...view} />
    </>
  );
}
