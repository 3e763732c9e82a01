// What a stack's page opens on when the stack needs someone.
import type { VNode } from 'preact';
import { Problem } from '../parts/notices.js';
import { usePaged } from '../parts/table.js';
import { Source } from '../parts/values.js';
import { useAction, useRemote } from '../remote.js';
import { stackHref } from '../routing.js';
import { call } from '../service.js';
import { useMayChange } from '../viewer.js';
import type { StackView } from './view.js';

export function Cause({ stack, resources }: StackView): VNode {
  const { data, error } = useRemote(`${stack.operation} ${stack.status}`, () => call('failure', { stack: stack.id }));
  if (!data) return <Problem error={error?.status === 0 ? undefined : error} />;
  const { path, reason, source } = data;
  const exists = resources.some((resource) => resource.path === path);
  return (
    <section class="notice bad cause" aria-label="Root cause">
      <div class="column">
        <h2>
          Root cause{path && ': '}
          {exists ? <a href={stackHref(stack.id, 'graph', path)}>{path}</a> : path}
        </h2>
        <p>{reason}</p>
      </div>
      {source && <Source source={source} />}
    </section>
  );
}

export function Hooks({ stack: { id }, refresh }: StackView): VNode | null {
  const { run, isBusy, error } = useAction();
  const { data = [] } = useRemote(id, () => call('hooks', { stack: id }), { every: 1500, revision: String(isBusy) });
  const [shown, pager] = usePaged('hooks', data);
  const mayChange = useMayChange();
  if (data.length === 0) return null;
  return (
    <section class="notice warn" aria-label="Hooks">
      {shown.map(({ path, hook }) => (
        <div key={path} class="row spread">
          <p>
            <a href={stackHref(id, 'graph', path)}>{path}</a> waits at the hook <code>{hook}</code>.
          </p>
          {mayChange && (
            <button
              type="button"
              disabled={isBusy}
              aria-label={`Continue ${path}`}
              onClick={() => run(() => call('clearHook', { stack: id, resource: path, hook }).then(refresh))}
            >
              Continue
            </button>
          )}
        </div>
      ))}
      {pager}
      <Problem error={error} />
    </section>
  );
}

const ACTIONS = ['SUSPEND', 'RESUME', 'CHECK'] as const;
const NEXT_STEPS = new Map([
  ['DELETE', 'Delete the stack again to finish it.'],
  ['SNAPSHOT', 'Run "convect snapshot create" again to finish it, or cancel it.'],
]);

export function Interruption({ stack: { id, status }, mayStart, refresh }: StackView): VNode {
  const { run, isBusy, error } = useAction();
  const interrupted = status.replace('_IN_PROGRESS', '');
  const action = ACTIONS.find((each) => each === interrupted);
  const next = NEXT_STEPS.get(interrupted) ?? 'Update the stack with the present template to finish it.';
  return (
    <div class="notice warn">
      <div class="row spread">
        <p>The operation was interrupted, and nothing is working on it. {mayStart && !action && next}</p>
        {mayStart && action && (
          <button
            type="button"
            disabled={isBusy}
            onClick={() => run(() => call('act', { stack: id, action }).then(refresh))}
          >
            Finish it
          </button>
        )}
      </div>
      <Problem error={error} />
    </div>
  );
}
