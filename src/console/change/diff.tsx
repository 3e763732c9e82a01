// A plan's changes. Those that lose something come first, and are set apart.

import type { VNode } from 'preact';
import type { ChangeReport, PlanReport, PropertyReport } from '../../app/index.js';
import { usePaged } from '../parts/table.js';

const KINDS = {
  replace: { title: 'Replace', tone: 'bad', note: 'A new one is made, and the old one is deleted with what it holds.' },
  delete: { title: 'Delete', tone: 'bad', note: 'These are deleted from the cloud.' },
  update: { title: 'Update in place', tone: 'warn', note: '' },
  create: { title: 'Create', tone: 'good', note: '' },
  keep: { title: 'Keep', tone: 'idle', note: 'These stay in the cloud as they are.' },
  forget: { title: 'Forget', tone: 'idle', note: 'These are gone from the cloud already.' },
};
/** Unchanged lines to show on each side of a change. */
const CONTEXT = 2;

function linesOf(value: unknown, isQuoted: boolean): string[] {
  if (value === undefined || value === null) return [];
  const text = typeof value === 'string' && !isQuoted ? value.replace(/\n$/, '') : JSON.stringify(value, null, 2);
  return (text || '""').split('\n');
}

function Property({ name, named, replaces, ...sent }: Partial<PropertyReport>): VNode {
  const { before, after } = named ?? sent;
  // Values such as 1 and "1" differ only in their quotes.
  const isQuoted = linesOf(before, false).join() === linesOf(after, false).join() && before !== after;
  const [old, next] = [linesOf(before, isQuoted), linesOf(after, isQuoted)];
  // Two masks look alike, and are still a change.
  const most = old.join() === next.join() ? 0 : Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === next[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const parts = [
    ['kept', ' ', next.slice(Math.max(0, head - CONTEXT), head)],
    ['bad', '−', old.slice(head, old.length - tail)],
    ['good', '+', next.slice(head, next.length - tail)],
    ['kept', ' ', next.slice(next.length - tail).slice(0, CONTEXT)],
  ] as const;
  return (
    <div>
      <dt>
        {name} {replaces && <span class="badge bad">forces replacement</span>}
      </dt>
      <dd class="diff">
        {parts.map(
          ([tone, sign, lines], index) =>
            lines.length > 0 && (
              <pre key={index} class={tone}>
                {lines.map((line) => `${sign} ${line}`).join('\n')}
              </pre>
            ),
        )}
      </dd>
    </div>
  );
}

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
  return (
    <details open={action !== 'create'}>
      <summary>
        <strong>{path}</strong> <span class="muted">{type}</span> {!certain && <span class="badge idle">possibly</span>}
        {impact === 'data' && <span class="badge bad">loses data</span>}
        {impact === 'downtime' && <span class="badge warn">interrupts service</span>}
        <span class="reason muted">{[reason, effect, ...taken].filter(Boolean).join(' ')}</span>
      </summary>
      {shown.length > 0 && (
        <dl class="facts">
          {shown.map((property) => (
            <Property key={property.name} {...property} />
          ))}
        </dl>
      )}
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
  return (
    <>
      {Object.entries(KINDS).map(([kind, about]) => (
        <Kind key={kind} {...about} changes={changes.filter(({ action }) => action === kind)} />
      ))}
      {stack_changes.length > 0 && (
        <section class="card padded" aria-label="Changes to the stack">
          <dl class="facts">
            {stack_changes.map(({ kind, name, before, after }) => (
              <Property
                key={`${kind} ${name}`}
                name={`${kind.replace('_', ' ')} ${name}`}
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
