import type { FunctionComponent, VNode } from 'preact';
import { useReducer } from 'preact/hooks';
import type { StackDetails } from '../../app/index.js';
import { ChangeStack } from '../change/change-stack.js';
import { GraphTab } from '../graph/graph.js';
import { Heading } from '../parts/heading.js';
import { Loaded } from '../parts/notices.js';
import { counted, Status, Time, toneOf } from '../parts/status.js';
import { useRemote } from '../remote.js';
import { stackHref } from '../routing.js';
import { call } from '../service.js';
import { useMayChange } from '../viewer.js';
import { Actions } from './actions.js';
import { Cause, Hooks, Interruption } from './attention.js';
import { DriftTab } from './drift.js';
import { HistoryTab } from './history.js';
import { EventsTab, ResourcesTab } from './lists.js';
import { OutputsTab } from './outputs.js';
import { ResourcePanel } from './resource.js';
import { ScalingTab } from './scaling.js';
import { TimelineTab } from './timeline.js';
import type { StackView } from './view.js';

const POLL_MS = 1000;
/** The newest few, since a nested stack's own events are left out of the reply. */
const LAST_EVENTS = 5;

const TABS = new Map<string, readonly [label: string, FunctionComponent<StackView>]>([
  ['graph', ['Graph', GraphTab]],
  ['resources', ['Resources', ResourcesTab]],
  ['outputs', ['Outputs', OutputsTab]],
  ['events', ['Events', EventsTab]],
  ['timeline', ['Timeline', TimelineTab]],
  ['scaling', ['Scaling', ScalingTab]],
  ['history', ['History', HistoryTab]],
  ['drift', ['Drift', DriftTab]],
]);

interface Props {
  readonly id: string;
  readonly tab?: string;
  readonly selected?: string;
}

interface Head {
  readonly stack: StackDetails;
  readonly revision: string;
}

async function readHead(id: string): Promise<Head> {
  const [stack, events] = await Promise.all([
    call('show', { stack: id, outputs: false }),
    call('events', { stack: id, last: LAST_EVENTS }),
  ]);
  return { stack, revision: `${stack.operation} ${stack.status} ${events.at(-1)?.sequence}` };
}

function Stack({ stack, revision, tab = 'graph', selected, refresh }: Props & Head & { refresh(): void }): VNode {
  const isBusy = toneOf(stack.status) === 'busy' && !stack.interrupted;
  const isGone = stack.status === 'DELETE_COMPLETE';
  const mayChange = useMayChange() && !isGone;
  const pace = isBusy ? { every: POLL_MS, revision: `${stack.operation}` } : { revision };
  const resources = useRemote(stack.id, () => call('resources', { stack: stack.id }), pace);
  const view = { stack, resources: resources.data ?? [], pace, tab, selected, mayStart: mayChange && !isBusy, refresh };
  if (tab === 'update' && mayChange) return <ChangeStack stack={stack} />;

  const tabs = [...TABS].filter(([name]) => (name !== 'drift' || mayChange) && (name !== 'outputs' || !isGone));
  const Tab = tabs.find(([name]) => name === tab)?.[1][1] ?? GraphTab;
  const failed = view.resources.filter(({ status }) => toneOf(status) === 'bad').length;
  const resource = view.resources.find(({ path }) => path === selected);
  return (
    <>
      <Heading
        title={stack.name}
        badge={
          <span role="status" class="row">
            <Status status={stack.status} />
            {failed > 0 && toneOf(stack.status) === 'good' && (
              <span class="badge bad">{counted(failed, 'failed resource')}</span>
            )}
            {stack.protected.stack && <span class="badge idle">Protected</span>}
          </span>
        }
      >
        {mayChange && <Actions key={stack.operation} {...view} />}
      </Heading>
      <p class="about muted">
        {stack.description !== 'No description' && <span class="description">{stack.description}</span>}
        <span>
          On {stack.cloud}, changed <Time time={stack.updated_at ?? stack.created_at} />
        </span>
      </p>
      {stack.interrupted && <Interruption {...view} />}
      {(isBusy || view.resources.some(({ status }) => toneOf(status) === 'busy')) && <Hooks {...view} />}
      {/FAILED$|^ROLLBACK/.test(stack.status) && <Cause {...view} />}
      <nav class="tabs" aria-label="Views of the stack">
        {tabs.map(([name, [label]]) => (
          <a key={name} href={stackHref(stack.id, name)} aria-current={name === tab ? 'page' : undefined}>
            {label}
          </a>
        ))}
      </nav>
      <div class="split">
        <div class="column">
          <Loaded remote={resources}>{() => <Tab {...view} />}</Loaded>
        </div>
        {resource && <ResourcePanel key={resource.path} {...view} resource={resource} />}
      </div>
    </>
  );
}

export function StackPage(props: Props): VNode {
  const [nudges, nudge] = useReducer((count: number, _: undefined) => count + 1, 0);
  const head = useRemote(props.id, () => readHead(props.id), { every: POLL_MS, revision: `${nudges} ${props.tab}` });
  return <Loaded remote={head}>{(data) => <Stack {...props} {...data} refresh={() => nudge(undefined)} />}</Loaded>;
}
