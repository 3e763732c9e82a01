import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Diagnostic } from '../../template/index.js';
import type { Remote } from '../remote.js';
import type { Failure } from '../service.js';

export function Diagnostics({ list }: { list: readonly Diagnostic[] }): VNode {
  return (
    <>
      {list.map(({ severity, message, suggestion, file, line, column, source, via }) => (
        <div key={`${file} ${line} ${message}`} role="alert" class={`notice ${severity === 'error' ? 'bad' : 'warn'}`}>
          <p>
            {message} {suggestion}
          </p>
          <code class="muted">
            {file}:{line}:{column}
            {via && ` in ${via.join('/')}`}
          </code>
          {source && <pre>{source.trim()}</pre>}
        </div>
      ))}
    </>
  );
}

export function Problem({ error }: { error?: Failure }): VNode | null {
  if (!error) return null;
  if (error.diagnostics?.length) return <Diagnostics list={error.diagnostics} />;
  return (
    <div class="notice bad" role="alert">
      <p>{error.message}</p>
    </div>
  );
}

/** For the failure of what a user has just asked for, which must not appear out of sight. */
export function Refusal({ error }: { error?: Failure }): VNode | null {
  const place = useRef<HTMLDivElement>(null);
  useEffect(() => place.current?.scrollIntoView({ block: 'center' }), [error]);
  if (!error) return null;
  return (
    <div class="column" ref={place}>
      <Problem error={error} />
    </div>
  );
}

/** A lost connection has a notice of its own. */
export function Loaded<T>(props: { remote: Remote<T>; children(data: T): ComponentChildren }): VNode {
  const { data, error } = props.remote;
  const shown = error?.status === 0 ? undefined : error;
  return (
    <>
      <Problem error={shown} />
      {data === undefined ? !shown && <p class="empty loading">Loading…</p> : props.children(data)}
    </>
  );
}
