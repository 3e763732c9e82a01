import { eventually, hot } from '../api/support.js';

export const aws = (type, properties = {}, more = {}) => ({ type: `AWS::${type}`, properties, ...more });

/** A group of instances that a load balancer follows, with the policies `up` and `down`. */
export function balanced({ balancer = {}, launch = {}, group = {}, rolling, resources = {} } = {}) {
  const policy = (ScalingAdjustment) =>
    aws('AutoScaling::ScalingPolicy', {
      AutoScalingGroupName: { get_resource: 'group' },
      AdjustmentType: 'ChangeInCapacity',
      ScalingAdjustment,
    });
  return hot(
    {
      balancer: aws('ElasticLoadBalancing::LoadBalancer', {
        AvailabilityZones: [],
        Subnets: ['private'],
        Listeners: [{ LoadBalancerPort: '80', InstancePort: 8080, Protocol: 'HTTP' }],
        ...balancer,
      }),
      launch: aws(
        'AutoScaling::LaunchConfiguration',
        { ImageId: 'cirros', InstanceType: 'm1.tiny', ...launch },
        { metadata: { role: 'web' } },
      ),
      group: aws(
        'AutoScaling::AutoScalingGroup',
        {
          AvailabilityZones: [],
          LaunchConfigurationName: { get_resource: 'launch' },
          LoadBalancerNames: [{ get_resource: 'balancer' }],
          VPCZoneIdentifier: ['private'],
          MinSize: 1,
          MaxSize: 5,
          DesiredCapacity: 2,
          ...group,
        },
        rolling && { update_policy: { AutoScalingRollingUpdate: rolling } },
      ),
      up: policy(1),
      down: policy(-1),
      ...resources,
    },
    {
      parameters: { LbImageId: { type: 'string', default: 'debian' } },
      outputs: {
        addresses: { value: { get_attr: ['group', 'InstanceList'] } },
        up: { value: { get_resource: 'up' } },
        down: { value: { get_attr: ['down', 'AlarmUrl'] } },
      },
    },
  );
}

/** The configuration that the balancer's server gets when it polls, once that lists so many servers. */
export async function configurationSent(world, api, count) {
  async function read() {
    const { id } = (await world.sandbox.list('servers')).find(({ name }) => /balancer/.test(name));
    const { metadata } = (await api.call('GET', `/software_deployments/metadata/${id}`)).json;
    return metadata[0].inputs.find(({ name }) => name === 'haproxy_config').value;
  }
  await eventually(async () => serversIn(await read())).toHaveLength(count);
  return read();
}

export const serversIn = (configuration) => [...configuration.matchAll(/^ {2}server (\S+)/gm)].map(([, name]) => name);
