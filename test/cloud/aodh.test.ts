import { expect, test } from 'vitest';
import { inspector } from './services.js';
import { hot, network, newStack, os, ref } from './support.js';

const rule = (threshold) => ({
  type: 'gnocchi_aggregation_by_metrics_threshold',
  metrics: ['a'],
  aggregation_method: 'mean',
  threshold,
});

test('alarms are made, changed in place, suspended and deleted', { timeout: 170_000 }, async () => {
  const stack = await newStack();
  const template = (isFirst) =>
    hot({
      event: os('Aodh::EventAlarm', {
        time_constraints: [{ name: 'night', start: '0 23 * * *', duration: 3600 }],
        ...(isFirst
          ? { description: 'mine', alarm_actions: ['http://hook.invalid/b', 'http://hook.invalid/a'] }
          : { event_type: 'compute.*', query: [{ field: 'traits.state', op: 'eq', value: 'error' }] }),
      }),
      composite: os('Aodh::CompositeAlarm', {
        composite_rule: { operator: isFirst ? 'or' : 'and', rules: [rule(0.5), rule(2)] },
      }),
      ...network(),
      lb: os('Octavia::LoadBalancer', { vip_subnet: ref('subnet') }),
      pool: os('Octavia::Pool', { loadbalancer: ref('lb'), protocol: 'TCP', lb_algorithm: 'ROUND_ROBIN' }),
      health: os('Aodh::LBMemberHealthAlarm', {
        pool: ref('pool'),
        stack: { get_param: 'OS::stack_id' },
        autoscaling_group_id: `group-${isFirst}`,
      }),
    });
  const { shown, api, pathOf, expectAllDeleted } = inspector(stack, 'alarm', {
    event: '/alarms',
    composite: '/alarms',
    health: '/alarms',
  });
  await stack.up(template(true));
  expect(await shown('event')).toMatchObject({
    description: 'mine',
    repeat_actions: true,
    event_rule: { event_type: '*' },
  });

  expect((await stack.up(template(false))).replaced).toEqual([]);
  expect(await shown('event')).toMatchObject({
    alarm_actions: [],
    time_constraints: [{ name: 'night' }],
    event_rule: { event_type: 'compute.*', query: [{ field: 'traits.state' }] },
  });
  expect((await shown('composite')).composite_rule).toMatchObject({ and: [{ threshold: 0.5 }, { threshold: 2 }] });
  expect((await shown('health')).loadbalancer_member_health_rule).toMatchObject({
    pool_id: stack.id('pool'),
    autoscaling_group_id: 'group-false',
  });

  await api.put(pathOf('event'), {
    ...(await shown('event')),
    severity: 'critical',
    ok_actions: ['http://hook.invalid/'],
  });
  expect(await stack.drift()).toEqual(['update event ok_actions severity']);
  await stack.repair();

  const { target } = stack;
  await target.wait(await target.stacks.act(stack.name, 'SUSPEND'));
  expect(await shown('event')).toMatchObject({ enabled: false });
  await target.wait(await target.stacks.act(stack.name, 'RESUME'));
  expect(await shown('event')).toMatchObject({ enabled: true });
  await expectAllDeleted();
});
