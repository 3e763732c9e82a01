// A plan's changes. Those that lose something come first, and are set apart.

import type { VNode } from 'preact';
import type { ChangeReport, PlanReport } from '../../app/index.js';
import { usePaged } from '../parts/table.js';
import { Difference } from './difference.js';

const KINDS = {
  replace: { title: 'Replace', tone: 'bad', note: 'A new one is made, and the old one is deleted with what it holds.' },
  delete: { title: 'Delete', tone: 'bad', note: 'These are deleted from the cloud.' },
  update: { title: 'Update in place', tone: 'warn', note: '' },
  create: { title: 'Create', tone: 'good', note: '' },
  keep: { title: 'Keep', tone: 'idle', note: 'These stay in the cloud as they are.' },
  forget: { title: 'Forget', tone: 'idle', note: 'These are gone from the cloud already.' },
};

function Change({
  path,
  type,
  action,
  certain,
  reason,
  properties,
  impact,
  effect,
  cascades = [],
}: ChangeReport): VNode {
  const taken = cascades.map(({ noun, physicalId }) => `The ${noun} ${physicalId} is deleted with it.`);
  const shown = properties.filter(({ before, after }) => (before ?? after ?? null) !== null);
  const summary = (
    <>
      <strong>{path}</strong> <span class="muted">{type}</span> {!certain && <span class="badge idle">possibly</span>}
      {impact === 'data' && <span class="badge bad">loses data</span>}
      {impact === 'downtime' && <span class="badge warn">interrupts service</span>}
      <span class="reason muted">{[reason, effect, ...taken].filter(Boolean).join(' ')}</span>
    </>
  );
  if (shown.length === 0) return <p class="change">{summary}</p>;
  return (
    <details class="change" open={action !== 'create'}>
      <summary>{summary}</summary>
      <dl class="facts">
        {shown.map((property) => (
          <Difference key={property.name} {...property} />
        ))}
      </dl>
    </details>
  );
}

function Kind({ changes, title, tone, note }: (typeof KINDS)['create'] & { changes: ChangeReport[] }): VNode | null {
  const [shown, pager] = usePaged(title, changes);
  if (changes.length === 0) return null;
  return (
    <section class={`card changes ${tone}`} aria-label={title}>
      <div class="row">
        <h2>
          {title} {changes.length.toLocaleString('en')}
        </h2>
        <span>{note}</span>
        {pager}
      </div>
      {shown.map((change) => (
        <Change key={change.path} {...change} />
      ))}
    </section>
  );
}

export function Diff({ changes, stack_changes }: Pick<PlanReport, 'changes' | 'stack_changes'>): VNode {
  const lossesFirst = changes.toSorted((a, b) => Number(b.impact === 'data') - Number(a.impact === 'data'));
  return (
    <>
      {Object.entries(KINDS).map(([kind, about]) => (
        <Kind key={kind} {...about} changes={lossesFirst.filter(({ action }) => action === kind)} />
      ))}
      {stack_changes.length > 0 && (
        <section class="card padded" aria-label="Changes to the stack">
          <h2>Changes to the stack</h2>
          <dl class="facts">
            {stack_changes.map(({ kind, name, before, after }) => (
              <Difference
                key={`${kind} ${name}`}
                name={kind === name ? kind : `${kind.replace('_', ' ')} ${name}`}
                before={before}
                after={after}
              />
            ))}
          </dl>
        </section>
      )}
    </>
  );
}
