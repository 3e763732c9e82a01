import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { StepReport, TimingReport } from '../../app/index.js';
import { Loaded } from '../parts/notices.js';
import { counted, toneOf, wordsOf } from '../parts/status.js';
import { Table } from '../parts/table.js';
import { useRemote } from '../remote.js';
import { call } from '../service.js';
import { ResourceLink } from './lists.js';
import type { StackView } from './view.js';

const keyOf = ({ path, status, start }: StepReport): string => `${start} ${status} ${path}`;

function duration(seconds: number): string {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  return seconds < 60 ? `${seconds.toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

function Timeline({ view, timing }: { view: StackView; timing: TimingReport }): VNode {
  const { seconds, steps, critical_path } = timing;
  const [onlyCritical, setOnlyCritical] = useState(false);
  const critical = useMemo(() => new Set(critical_path.map(keyOf)), [timing]);
  const share = (time: number): string => `${(100 * time) / (seconds || 1)}%`;

  function bar(step: StepReport): VNode {
    const isCritical = critical.has(keyOf(step));
    const label = `From ${duration(step.start)} to ${duration(step.end)}${isCritical ? ', on the critical path' : ''}`;
    return (
      <div class="track" role="img" aria-label={label} title={label}>
        <span
          class={toneOf(step.status) === 'bad' ? 'bad' : isCritical ? 'busy' : undefined}
          style={{ left: share(step.start), width: share(step.end - step.start) }}
        />
      </div>
    );
  }
  return (
    <Table
      label="steps"
      rows={onlyCritical ? critical_path : steps}
      empty="The newest operation has touched no resource."
      search={({ path, type, status }) => [path, type, status]}
      columns={[
        { title: 'Resource', cell: ({ path }) => <ResourceLink view={view} path={path} /> },
        { title: 'Step', cell: ({ status }) => wordsOf(status), class: 'optional muted tight' },
        { title: 'Took', cell: ({ start, end }) => duration(end - start), class: 'tight number' },
        { title: `0 to ${duration(seconds)}`, cell: bar, class: 'wide' },
      ]}
    >
      <label class="row">
        <input type="checkbox" checked={onlyCritical} onChange={() => setOnlyCritical(!onlyCritical)} />
        Only the critical path
      </label>
      <span class="badge busy">{counted(critical_path.length, 'critical step')}</span>
    </Table>
  );
}

export function TimelineTab(view: StackView): VNode {
  const timing = useRemote(view.stack.id, () => call('timing', { stack: view.stack.id }), view.pace);
  return <Loaded remote={timing}>{(data) => <Timeline view={view} timing={data} />}</Loaded>;
}
