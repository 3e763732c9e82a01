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
  const { data, error } = useRemote(`${stack.status} ${stack.updated_at}`, () => call('failure', { stack: stack.id }));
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
  const [shown, pager] = usePaged(data);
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

export function Interruption({ mayStart }: StackView): VNode {
  return (
    <div class="notice warn">
      <p>The operation was interrupted, and nothing is working on it. {mayStart && 'Ask for it again to finish it.'}</p>
    </div>
  );
}
