// A stack's operations, what each changed, and the way back to an earlier goal.

import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { HistoryReport } from '../../app/index.js';
import { Difference } from '../change/difference.js';
import { Review } from '../change/review.js';
import { Subheading } from '../parts/heading.js';
import { Loaded } from '../parts/notices.js';
import { Status, Time } from '../parts/status.js';
import { Table } from '../parts/table.js';
import { useRemote } from '../remote.js';
import { go, href, stackHref, usePlace } from '../routing.js';
import { call } from '../service.js';
import { isSuspended, type StackView } from './view.js';

/** The operations that take a stack to a goal. The others, such as a suspend, only keep the one that it has. */
const REACHED = /^(CREATE|UPDATE|ROLLBACK|RESTORE|ADOPT)_COMPLETE$/;

const entryHref = (id: string, view: 'changes' | 'rollback', number: number): string =>
  href(['stacks', id, 'history'], { [view]: String(number) });

function summaryOf(entry: HistoryReport, before: HistoryReport): string {
  if (entry.goal !== entry.number) return `The same goal as ${entry.goal}`;
  const changed = Object.entries(entry.parameters).filter(([name, value]) => before.parameters[name] !== value);
  return changed.map(([name, value]) => `${name} = ${value}`).join(', ');
}

function Notes({ id, entry, before }: { id: string; entry: HistoryReport; before?: HistoryReport }): VNode {
  const { number, goal, status, reason } = entry;
  return (
    <>
      {before && goal !== before.goal && (
        <p class="brief">
          <a href={entryHref(id, 'changes', number)}>What {number} changed</a> {summaryOf(entry, before)}
        </p>
      )}
      {status.endsWith('FAILED') && <p>{reason}</p>}
    </>
  );
}

function Changes({ id, operation }: { id: string; operation: number }): VNode {
  const changes = useRemote(operation, () => call('changes', { stack: id, operation }));
  return (
    <>
      <Subheading title={`What operation ${operation} changed`} />
      <Loaded remote={changes}>
        {({ parameters, files }) => {
          const sections = Object.entries({ Parameters: parameters, Files: files }).filter(([, all]) => all.length > 0);
          if (sections.length === 0) return <p class="card empty">No parameter or file of the stack's own changed.</p>;
          return sections.map(([title, all]) => (
            <section key={title} class="card padded" aria-label={title}>
              <h3>{title}</h3>
              <dl class="facts">
                {all.map((change) => (
                  <Difference key={change.name} {...change} />
                ))}
              </dl>
            </section>
          ));
        }}
      </Loaded>
      <div class="row footer">
        <a class="button" href={stackHref(id, 'history')}>
          Back
        </a>
      </div>
    </>
  );
}

function Rollback({ id, operation }: { id: string; operation: number }): VNode {
  const target = useMemo(() => ({ rollbackTo: operation }), [operation]);
  return (
    <>
      <Subheading title={`Return to the goal of operation ${operation}`} />
      <Review name={id} target={target} verb="Roll back" onBack={() => go(stackHref(id, 'history'))} />
    </>
  );
}

export function HistoryTab({ stack, pace, mayStart }: StackView): VNode {
  const { id } = stack;
  const history = useRemote(id, async () => (await call('history', { stack: id })).reverse(), pace);
  const { query } = usePlace();
  const mayRollBack = mayStart && !isSuspended(stack);
  if (query.has('changes')) return <Changes id={id} operation={Number(query.get('changes'))} />;
  if (query.has('rollback') && mayRollBack) return <Rollback id={id} operation={Number(query.get('rollback'))} />;

  function goal({ number, goal, status }: HistoryReport, present: number | undefined): VNode | string {
    if (!REACHED.test(status)) return '';
    if (goal === present) return 'Present';
    if (!mayRollBack) return 'Reached';
    return (
      <button type="button" onClick={() => go(entryHref(id, 'rollback', number))}>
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
            { title: 'Operation', cell: ({ number }) => number, class: 'tight' },
            { title: 'Status', cell: ({ status }) => <Status status={status} /> },
            { title: 'Time', cell: ({ time }) => <Time time={time} />, class: 'optional' },
            { title: 'User', cell: ({ user }) => user, class: 'optional tight' },
            {
              title: 'Notes',
              cell: (row) => <Notes id={id} entry={row} before={rows[rows.indexOf(row) + 1]} />,
              class: 'wide muted',
            },
            { title: 'Goal', cell: (row) => goal(row, rows[0]?.goal), class: 'tight' },
          ]}
        />
      )}
    </Loaded>
  );
}
