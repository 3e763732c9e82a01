// The two ways back: to an earlier goal, and from what was changed by hand to the present one.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { HistoryReport } from '../../app/index.js';
import { Review } from '../change/review.js';
import { Loaded } from '../parts/notices.js';
import { Status, Time } from '../parts/status.js';
import { Table } from '../parts/table.js';
import { useRemote } from '../remote.js';
import { call } from '../service.js';
import { isSuspended, type StackView } from './view.js';

const REPAIR = { repair: true } as const;

/** The operations that take a stack to a goal. The others, such as a suspend, only keep the one that it has. */
const REACHED = /^(CREATE|UPDATE|ROLLBACK|RESTORE|ADOPT)_COMPLETE$/;

function whatChanged(entry: HistoryReport, before: HistoryReport | undefined): string {
  if (!before || entry.goal === before.goal) return '';
  if (entry.goal !== entry.number) return `The same goal as ${entry.goal}`;
  const changed = Object.entries(entry.parameters).filter(([name, value]) => before.parameters[name] !== value);
  return changed.map(([name, value]) => `${name} = ${value}`).join(', ') || 'Another template, file or hidden value';
}

export function HistoryTab({ stack, pace, mayStart }: StackView): VNode {
  const history = useRemote(stack.id, async () => (await call('history', { stack: stack.id })).reverse(), pace);
  const [target, setTarget] = useState<{ rollbackTo: number }>();
  if (target) {
    return (
      <>
        <h2>Return to the goal of operation {target.rollbackTo}</h2>
        <Review name={stack.id} target={target} verb="Roll back" onBack={() => setTarget(undefined)} />
      </>
    );
  }

  function goal({ number, goal, status }: HistoryReport, present: number | undefined): VNode | string {
    if (goal === present) return 'Present';
    if (!REACHED.test(status)) return '';
    if (!mayStart || isSuspended(stack)) return 'Reached';
    return (
      <button type="button" onClick={() => setTarget({ rollbackTo: number })}>
        Roll back to {number}
      </button>
    );
  }
  return (
    <Loaded remote={history}>
      {(rows) => (
        <Table
          label="operations"
          rows={rows}
          empty="There is no history."
          columns={[
            { title: 'No.', cell: ({ number }) => number, class: 'tight' },
            { title: 'Status', cell: ({ status }) => <Status status={status} /> },
            { title: 'Time', cell: ({ time }) => <Time time={time} />, class: 'optional' },
            { title: 'User', cell: ({ user }) => user, class: 'optional tight' },
            {
              title: 'Notes',
              cell: (row) =>
                [whatChanged(row, rows[rows.indexOf(row) + 1]), row.status.endsWith('FAILED') && row.reason]
                  .filter(Boolean)
                  .join('. '),
              class: 'optional wide muted',
            },
            { title: 'Goal', cell: (row) => goal(row, rows[0]?.goal), class: 'tight' },
          ]}
        />
      )}
    </Loaded>
  );
}

export function DriftTab({ stack, mayStart }: StackView): VNode {
  if (!mayStart) return <p class="card empty">Drift can be read once the operation has ended.</p>;
  return (
    <>
      <p class="muted">What it would take to make the cloud match the template again.</p>
      <Review
        key={stack.operation}
        name={stack.id}
        target={REPAIR}
        verb="Repair"
        unchanged="No drift: the cloud matches the template."
      />
    </>
  );
}
