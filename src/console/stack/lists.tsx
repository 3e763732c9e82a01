import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { EventReport } from '../../app/index.js';
import { Loaded } from '../parts/notices.js';
import { Status, Time } from '../parts/status.js';
import { Table } from '../parts/table.js';
import { useRemote } from '../remote.js';
import { stackHref } from '../routing.js';
import { call } from '../service.js';
import { noResources, type StackView } from './view.js';

const FIRST_EVENTS = 500;

/** Opens a resource's details beside the present tab. */
export function ResourceLink({ view, path }: { view: StackView; path: string }): VNode {
  return <a href={stackHref(view.stack.id, view.tab, path)}>{path}</a>;
}

export function ResourcesTab(view: StackView): VNode {
  return (
    <Table
      label="resources"
      rows={view.resources}
      empty={noResources(view.stack)}
      search={({ path, type, status, physical_id }) => [path, type, status, physical_id]}
      columns={[
        { title: 'Resource', cell: ({ path }) => <ResourceLink view={view} path={path} />, class: 'name' },
        { title: 'Status', cell: ({ status }) => <Status status={status} /> },
        { title: 'Type', cell: ({ type }) => type, class: 'optional' },
        { title: 'Physical id', cell: ({ physical_id }) => <code>{physical_id}</code>, class: 'optional muted' },
      ]}
    />
  );
}

function reachesStart(newestFirst: readonly EventReport[]): boolean {
  const oldest = newestFirst.at(-1);
  return !oldest || (oldest.path === '' && /^(CREATE|ADOPT)_IN_PROGRESS$/.test(oldest.status));
}

export function EventsTab(view: StackView): VNode {
  const { stack, pace } = view;
  const [last, setLast] = useState(FIRST_EVENTS);
  const events = useRemote(stack.id, async () => (await call('events', { stack: stack.id, last })).reverse(), {
    ...pace,
    revision: `${pace.revision} ${last}`,
  });
  return (
    <Loaded remote={events}>
      {(rows) => (
        <Table
          label="events"
          rows={rows}
          empty="There are no events."
          search={({ path, status, reason }) => [path, status, reason]}
          columns={[
            { title: 'Time', cell: ({ time }) => <Time time={time} />, class: 'optional' },
            { title: 'Resource', cell: ({ path }) => (path ? <ResourceLink view={view} path={path} /> : stack.name) },
            { title: 'Status', cell: ({ status }) => <Status status={status} /> },
            { title: 'Reason', cell: ({ kind, reason }) => kind !== 'routine' && reason, class: 'wide muted' },
          ]}
        >
          {!reachesStart(rows) && (
            <button type="button" onClick={() => setLast(last * 4)}>
              Load older
            </button>
          )}
        </Table>
      )}
    </Loaded>
  );
}
