import { expect, test } from 'vitest';
import { aws } from '../scaling/balanced.js';
import { attr, hot, newStack, ref } from './support.js';

const Tags = [{ Key: 'team', Value: 'web' }];
const instance = (more = {}) => aws('EC2::Instance', { ImageId: 'cirros', InstanceType: 'm1.tiny', ...more });
const vpc = () => ({
  vpc: aws('EC2::VPC', { CidrBlock: '10.7.0.0/16', Tags }),
  subnet: aws('EC2::Subnet', { VpcId: ref('vpc'), CidrBlock: '10.7.1.0/24' }),
});
const shown = async (stack, service, path) => Object.values(await stack.service(service).get(path))[0];

test.concurrent('an instance in a VPC gets its firewall, volume and address, and changes in place', async (context) => {
  const stack = await newStack({ test: context });
  const template = (port, tags, address) =>
    hot(
      {
        ...vpc(),
        firewall: aws('EC2::SecurityGroup', {
          GroupDescription: 'web',
          SecurityGroupIngress: [
            { IpProtocol: 'tcp', FromPort: port, ToPort: port, CidrIp: '0.0.0.0/0' },
            { IpProtocol: 'icmp', FromPort: '-1', ToPort: '-1', CidrIp: '0.0.0.0/0' },
          ],
        }),
        server: instance({ SubnetId: ref('subnet'), SecurityGroups: [ref('firewall')], Tags: tags }),
        disk: aws('EC2::Volume', { Size: 1, AvailabilityZone: 'nova', Tags }),
        link: aws('EC2::VolumeAttachment', { InstanceId: ref('server'), VolumeId: ref('disk'), Device: '/dev/vdb' }),
        ip: aws('EC2::EIP', address),
      },
      { ip: ref('ip'), own: attr('server', 'PrivateIp'), server: ref('server') },
    );
  const { outputs } = await stack.up(template('80', Tags, { InstanceId: ref('server') }));
  const floatingIp = () => shown(stack, 'network', `/floatingips/${stack.id('ip')}`);
  const server = () => shown(stack, 'compute', `/servers/${outputs.server}`);
  expect(outputs.own).toMatch(/^10\.7\.1\./);
  expect(await floatingIp()).toMatchObject({ floating_ip_address: outputs.ip, fixed_ip_address: outputs.own });
  expect(await server()).toMatchObject({
    metadata: { team: 'web' },
    'os-extended-volumes:volumes_attached': [{ id: stack.id('disk') }],
  });

  expect((await stack.up(template('443', [], {}))).replaced).toEqual([]);
  const { security_group_rules: rules } = await shown(stack, 'network', `/security-groups/${stack.id('firewall')}`);
  expect(rules.flatMap((rule) => rule.port_range_min ?? [])).toEqual([443]);
  expect((await server()).metadata).toEqual({});
  expect((await floatingIp()).port_id).toBeNull();
});

test.concurrent('a route table carries the traffic of an address that leads to a port', async (context) => {
  const stack = await newStack({ test: context });
  const { outputs } = await stack.up(
    hot(
      {
        ...vpc(),
        gateway: aws('EC2::InternetGateway'),
        way: aws('EC2::VPCGatewayAttachment', { VpcId: ref('vpc'), InternetGatewayId: ref('gateway') }),
        table: aws('EC2::RouteTable', { VpcId: ref('vpc') }),
        route: aws('EC2::SubnetRouteTableAssociation', { RouteTableId: ref('table'), SubnetId: ref('subnet') }),
        port: aws('EC2::NetworkInterface', { SubnetId: ref('subnet'), PrivateIpAddress: '10.7.1.77', Tags }),
        ip: aws('EC2::EIP'),
        link: aws('EC2::EIPAssociation', { AllocationId: attr('ip', 'AllocationId'), NetworkInterfaceId: ref('port') }),
      },
      { address: attr('port', 'PrivateIpAddress') },
    ),
  );
  expect(outputs.address).toBe('10.7.1.77');
  expect(await shown(stack, 'network', `/floatingips/${stack.id('ip')}`)).toMatchObject({
    router_id: stack.id('table'),
    fixed_ip_address: '10.7.1.77',
  });
});

test.concurrent('a bucket is a container with its access and settings', async (context) => {
  const stack = await newStack({ test: context });
  const bucket = aws('S3::Bucket', {
    AccessControl: 'PublicRead',
    WebsiteConfiguration: { IndexDocument: 'index.html' },
    Tags,
  });
  const { outputs } = await stack.up(
    hot(
      { bucket, plain: aws('S3::Bucket') },
      {
        name: ref('bucket'),
        url: attr('bucket', 'WebsiteURL'),
        headers: attr('bucket', 'resource.container.HeadContainer'),
      },
    ),
  );
  expect(outputs.url.endsWith(`/${outputs.name}`)).toBe(true);
  expect(outputs.headers).toMatchObject({
    'x-container-read': '.r:*',
    'x-container-meta-web-index': 'index.html',
    'x-container-meta-s3-tag-team': 'web',
  });
});
