import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { ResourceDetails, ResourceReport, ShownValue } from '../../app/index.js';
import { Confirm } from '../parts/confirm.js';
import { Loaded } from '../parts/notices.js';
import { Status, Time, toneOf } from '../parts/status.js';
import { Facts, Source } from '../parts/values.js';
import { useRemote } from '../remote.js';
import { go, stackHref, typeHref } from '../routing.js';
import { call } from '../service.js';
import { useMayChange } from '../viewer.js';
import { ResourceLink } from './lists.js';
import { Protection } from './protection.js';
import type { StackView } from './view.js';

type Props = StackView & { readonly resource: ResourceReport };

const MAX_LINKS = 12;
const DEPLOYMENT = new Map([
  ['deploy_status_code', 'Exit status'],
  ['deploy_stdout', 'Output'],
  ['deploy_stderr', 'Errors'],
]);

function Values({ title, values }: { title: string; values: readonly ShownValue[] }): VNode {
  return (
    <section>
      <h3>{title}</h3>
      <Facts facts={values.map(({ name, text }) => [name, text && <pre key={name}>{text}</pre>])} />
    </section>
  );
}

function Details(props: ResourceDetails & { onReveal?(): void }): VNode {
  const { properties, attributes, error, events, source, onReveal } = props;
  const printed = attributes.flatMap(({ name, text }) => {
    const label = DEPLOYMENT.get(name);
    return label ? { name: label, text } : [];
  });
  return (
    <>
      {printed.length > 0 && <Values title="Deployment" values={printed} />}
      {printed.length > 0 && onReveal && (
        <button type="button" onClick={onReveal}>
          Reveal what it printed
        </button>
      )}
      <Values title="Properties" values={properties} />
      <Values title="Attributes" values={attributes.filter(({ name }) => !DEPLOYMENT.has(name))} />
      {error && <p class="notice warn">Some attributes could not be read. {error}</p>}
      <section>
        <h3>Events</h3>
        {events.toReversed().map(({ sequence, status, time, reason }) => (
          <div key={sequence} class="event">
            <div class="row spread">
              <Status status={status} />
              <Time time={time} />
            </div>
            {reason !== 'state changed' && <p class="muted">{reason}</p>}
          </div>
        ))}
      </section>
      {source && <Source source={source} />}
    </>
  );
}

function links(view: StackView, paths: readonly string[]): VNode | undefined {
  if (paths.length === 0) return undefined;
  return (
    <span class="row links">
      {paths.slice(0, MAX_LINKS).map((path) => (
        <ResourceLink key={path} view={view} path={path} />
      ))}
      {paths.length > MAX_LINKS && `and ${paths.length - MAX_LINKS} more`}
    </span>
  );
}

function Health({ stack, resource: { path, status }, refresh }: Props): VNode {
  const isMarked = status === 'CHECK_FAILED';
  const health = isMarked ? 'healthy' : 'unhealthy';
  return (
    <Confirm
      key={health}
      label={`Mark ${health}`}
      question={`Mark ${path} ${health}?`}
      act={() => call('markHealth', { stack: stack.id, resource: path, unhealthy: !isMarked }).then(refresh)}
    >
      <p>An update or a repair replaces a resource that is marked unhealthy.</p>
    </Confirm>
  );
}

export function ResourcePanel(props: Props): VNode {
  const { stack, resources, resource, tab, mayStart, pace } = props;
  const { path, type, status, reason, physical_id, required_by } = resource;
  const [reveal, setReveal] = useState(false);
  const onReveal = useMayChange() && !reveal ? () => setReveal(true) : undefined;
  const details = useRemote(path, () => call('inspect', { stack: stack.id, resource: path, reveal }), {
    revision: `${status} ${pace.revision} ${reveal}`,
  });
  const needs = resources.filter((each) => each.required_by.includes(path)).map((each) => each.path);
  const closed = stackHref(stack.id, tab);
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    panel.current?.focus({ preventScroll: true });
    return () => opener?.focus({ preventScroll: true });
  }, []);

  function closeOnEscape({ key, target }: KeyboardEvent): void {
    if (key === 'Escape' && !(target as HTMLElement).closest('dialog')) go(closed);
  }
  return (
    <aside class="panel card" aria-label={`Details of ${path}`} ref={panel} tabIndex={-1} onKeyDown={closeOnEscape}>
      <div class="row spread">
        <h2>{path}</h2>
        <a class="button quiet" href={closed} aria-label="Close the details">
          ✕
        </a>
      </div>
      <Facts
        facts={[
          ['Status', <Status key="status" status={status} />],
          ['Reason', toneOf(status) === 'bad' && reason],
          ['Type', type.includes('::') ? <a href={typeHref(type)}>{type}</a> : type],
          ['Physical id', physical_id && <code>{physical_id}</code>],
          ['Protected', stack.protected.resources.includes(path) && 'Yes'],
          ['Needs', links(props, needs)],
          ['Needed by', links(props, required_by)],
        ]}
      />
      <Loaded remote={details}>{(data) => <Details {...data} onReveal={onReveal} />}</Loaded>
      {mayStart && toneOf(status) !== 'idle' && (
        <div class="row">
          <Health {...props} />
          <Protection {...props} path={path} />
        </div>
      )}
    </aside>
  );
}
