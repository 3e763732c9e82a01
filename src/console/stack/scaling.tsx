import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ResourceReport } from '../../app/index.js';
import { membersOf } from '../graph/model.js';
import { Confirm } from '../parts/confirm.js';
import { Status, Time, toneOf } from '../parts/status.js';
import { type Column, Table } from '../parts/table.js';
import { useRemote } from '../remote.js';
import { call } from '../service.js';
import { ResourceLink } from './lists.js';
import { isSuspended, type StackView } from './view.js';

const GROUP = /::(AutoScalingGroup|InstanceGroup|ResourceGroup)$/;
const POLICY = /::ScalingPolicy$/;
/** The properties that say how a group scales, in both styles of template. */
const SETTING = /^(m(in|ax)_?size|count|size|adjustment_?type|scaling_?adjustment|cooldown)$/i;

/** A group's or a policy's settings, and what came of its last signal. */
function Settings({ view: { stack, pace }, path }: { view: StackView; path: string }): VNode {
  const { data } = useRemote(path, () => call('inspect', { stack: stack.id, resource: path }), {
    revision: pace.revision,
  });
  const settings = data?.properties.filter(({ name }) => SETTING.test(name)) ?? [];
  const signal = data?.events.findLast(({ status }) => status.startsWith('SIGNAL'));
  return (
    <>
      <code>{settings.map(({ name, text }) => `${name}: ${text}`).join(', ')}</code>
      {signal && (
        <p role="status">
          <Time time={signal.time} />: {signal.reason}
        </p>
      )}
    </>
  );
}

/** A member that has failed, or has not been made yet, does not serve. */
function sizeOf(members: readonly ResourceReport[] = []): string {
  const serving = members.filter(({ status }) => toneOf(status) !== 'bad' && !/^(INIT|CREATE_IN|DELETE)/.test(status));
  return serving.length === members.length ? `${members.length}` : `${serving.length} of ${members.length}`;
}

export function ScalingTab(view: StackView): VNode {
  const { stack, resources, mayStart, refresh } = view;
  const members = useMemo(() => membersOf(resources), [resources]);
  const groups = resources.filter(({ type }) => GROUP.test(type));
  const name = ({ path }: ResourceReport): VNode => <ResourceLink view={view} path={path} />;
  const settings: Column<ResourceReport> = {
    title: 'Settings',
    cell: ({ path }) => <Settings view={view} path={path} />,
    class: 'wide prose muted',
  };
  const signal: Column<ResourceReport> = {
    title: 'Action',
    class: 'tight',
    cell: ({ path }) => (
      <Confirm
        label="Signal"
        question={`Signal ${path}?`}
        act={() => call('signal', { stack: stack.id, resource: path }).then(refresh)}
      >
        <p>The policy adjusts its group as an alarm would, unless it is cooling down.</p>
      </Confirm>
    ),
  };
  return (
    <>
      <Table
        label="groups"
        rows={groups}
        empty="The stack has no groups."
        columns={[
          { title: 'Group', cell: name, class: 'name' },
          { title: 'Members', cell: ({ path }) => sizeOf(members.get(path)), class: 'tight' },
          { title: 'Status', cell: ({ status }) => <Status status={status} />, class: 'optional' },
          settings,
        ]}
      />
      {groups.length > 0 && (
        <Table
          label="policies"
          rows={resources.filter(({ type }) => POLICY.test(type))}
          empty="The stack has no scaling policies. An update can change a group's size."
          columns={[
            { title: 'Policy', cell: name, class: 'name' },
            settings,
            ...(mayStart && !isSuspended(stack) ? [signal] : []),
          ]}
        />
      )}
    </>
  );
}
