import type { VNode } from 'preact';
import { Heading } from './parts/heading.js';
import { Loaded } from './parts/notices.js';
import { Status, Time } from './parts/status.js';
import { byName, Table } from './parts/table.js';
import { useRemote } from './remote.js';
import { href, stackHref } from './routing.js';
import { call } from './service.js';
import { useMayChange } from './viewer.js';

export function StackList(): VNode {
  const stacks = useRemote('list', () => call('list', {}).then(byName), { every: 2000 });
  return (
    <>
      <Heading title="Stacks">
        {useMayChange() && (
          <a class="button primary" href={href(['new'])}>
            New stack
          </a>
        )}
      </Heading>
      <Loaded remote={stacks}>
        {(rows) => (
          <Table
            label="stacks"
            rows={rows}
            empty="There are no stacks yet."
            search={({ name, status, description, cloud, tags }) => [name, status, description, cloud, ...tags]}
            columns={[
              { title: 'Name', cell: ({ id, name }) => <a href={stackHref(id)}>{name}</a>, class: 'name' },
              { title: 'Status', cell: ({ status }) => <Status status={status} /> },
              { title: 'Description', cell: ({ description }) => description, class: 'optional muted clipped' },
              { title: 'Tags', cell: ({ tags }) => tags.join(', '), class: 'optional muted' },
              { title: 'Cloud', cell: ({ cloud }) => cloud, class: 'optional' },
              { title: 'Changed', cell: (row) => <Time time={row.updated_at ?? row.created_at} />, class: 'optional' },
            ]}
          />
        )}
      </Loaded>
    </>
  );
}
