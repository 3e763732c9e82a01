import type { VNode } from 'preact';
import { Confirm } from '../parts/confirm.js';
import { Field } from '../parts/field.js';
import { counted } from '../parts/status.js';
import { stackHref } from '../routing.js';
import { call } from '../service.js';
import type { StackView } from './view.js';

function Cancel({ stack: { id, name, status }, refresh }: StackView): VNode {
  async function cancel(data: FormData): Promise<void> {
    const approval = data.has('rollback') ? (await call('plan', id, { undo: true })).approval : undefined;
    if (approval && approval.dataLoss.length > 0)
      throw new Error(
        `A rollback would lose the data of ${approval.dataLoss.join(', ')}. Cancel without it, and review a rollback under History.`,
      );
    await call('cancel', id, { rollback: approval !== undefined, approval }).then(refresh);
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

function Delete({ stack: { id, name }, resources, refresh }: StackView): VNode {
  async function remove(data: FormData): Promise<void> {
    if (data.get('name') !== name) throw new Error("That is not the stack's name.");
    await call('down', id).then(refresh);
  }
  return (
    <Confirm label="Delete" yes="Delete the stack" question={`Delete ${name}?`} isDangerous act={remove}>
      <p>
        This deletes {counted(resources.length, 'resource')}, but for any that a policy retains. It cannot be undone.
      </p>
      <Field label="Type the stack's name">{(own) => <input {...own} name="name" autocomplete="off" required />}</Field>
    </Confirm>
  );
}

export function Actions(view: StackView): VNode {
  const { stack, mayStart, refresh } = view;
  const { id, name, status } = stack;
  if (!mayStart) return <Cancel {...view} />;
  const isSuspended = status.startsWith('SUSPEND') || status === 'RESUME_FAILED';
  return (
    <>
      {status !== 'SUSPEND_COMPLETE' && (
        <a class="button primary" href={stackHref(id, 'update')}>
          Update
        </a>
      )}
      {isSuspended && (
        <Confirm label="Resume" question={`Resume ${name}?`} act={() => call('act', id, 'RESUME').then(refresh)}>
          <p>Its servers and other resources start again.</p>
        </Confirm>
      )}
      {!isSuspended && status.endsWith('COMPLETE') && (
        <Confirm label="Suspend" question={`Suspend ${name}?`} act={() => call('act', id, 'SUSPEND').then(refresh)}>
          <p>Its servers stop, and it takes no update or signal until it is resumed.</p>
        </Confirm>
      )}
      {!stack.protected.stack && <Delete {...view} />}
    </>
  );
}
