import { expect } from 'vitest';
import { eventually, hot } from '../api/support.js';

export const thing = (properties = {}) => ({ type: 'OS::Heat::TestResource', properties });

export const policy = (scaling_adjustment, more = {}) => ({
  type: 'OS::Heat::ScalingPolicy',
  properties: {
    auto_scaling_group_id: { get_resource: 'group' },
    adjustment_type: 'change_in_capacity',
    scaling_adjustment,
    ...more,
  },
});

/** A group of one, with the policies `up` and `down`. */
export const scalable = (group = {}, resources = {}) =>
  hot(
    {
      group: {
        type: 'OS::Heat::AutoScalingGroup',
        properties: { min_size: 1, max_size: 100, resource: thing(), ...group },
      },
      up: policy(1),
      down: policy(-1),
      ...resources,
    },
    {
      outputs: {
        members: { value: { get_attr: ['group', 'refs_map'] } },
        up: { value: { get_attr: ['up', 'alarm_url'] } },
        down: { value: { get_attr: ['down', 'alarm_url'] } },
      },
    },
  );

export async function post(url, body) {
  const reply = await fetch(url, { method: 'POST', body: typeof body === 'object' ? JSON.stringify(body) : body });
  return { status: reply.status, headers: reply.headers, text: await reply.text() };
}

export const flood = (url, count) => Promise.all(Array.from({ length: count }, () => post(url)));

/** Reads a stack that `scalable` describes, through a client of the API. */
export function watching(api, path) {
  async function outputs() {
    const { stack } = (await api.call('GET', path)).json;
    return Object.fromEntries(stack.outputs.map(({ output_key, output_value }) => [output_key, output_value]));
  }
  async function signals() {
    const { events } = (await api.call('GET', `${path}/events?resource_action=SIGNAL&limit=1000`)).json;
    return events.map(({ resource_status_reason }) => resource_status_reason);
  }
  const members = async () => Object.entries((await outputs()).members).flatMap(([name, id]) => (id ? name : []));
  const status = async () => (await api.call('GET', `${path}/resources/group`)).json.resource.resource_status;
  return {
    outputs,
    signals,
    members,
    status,
    /** Once so many signals have been acted on, the group must come to rest at this size. */
    async rests(size, signalCount) {
      await eventually(signals).toHaveLength(signalCount);
      await eventually(async () => [(await members()).length, await status()]).toEqual([
        size,
        expect.stringMatching(/COMPLETE/),
      ]);
    },
  };
}
