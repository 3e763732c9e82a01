import { defineResource, type Infer, prop } from '../../plugin/index.js';
import { ignored } from './common.js';

const rule = {
  IpProtocol: prop.string('The protocol, by name or number; -1 is any.'),
  FromPort: prop.string('The first port, or the type of ICMP; -1 is any.').pattern('-?\\d+'),
  ToPort: prop.string('The last port, or the code of ICMP; -1 is any.').pattern('-?\\d+'),
  CidrIp: prop.string('The addresses at the other end.'),
  SourceSecurityGroupId: prop.string('The group at the other end.'),
  SourceSecurityGroupName: prop.string('The same, by name.'),
  SourceSecurityGroupOwnerId: ignored(prop.string),
};

const unlessAny = (given: string | undefined): string | undefined => (Number(given) < 0 ? undefined : given);

function neutronRule(direction: string, given: Infer<typeof rule>): object {
  const group = given.SourceSecurityGroupId || given.SourceSecurityGroupName;
  return {
    direction,
    protocol: unlessAny(given.IpProtocol),
    port_range_min: unlessAny(given.FromPort),
    port_range_max: unlessAny(given.ToPort),
    ...(group ? { remote_mode: 'remote_group_id', remote_group_id: group } : { remote_ip_prefix: given.CidrIp }),
  };
}

export const securityGroup = defineResource({
  type: 'AWS::EC2::SecurityGroup',
  description: 'Firewall rules. It is an OS::Neutron::SecurityGroup.',
  properties: {
    GroupDescription: prop.string('What it is for.').required(),
    VpcId: prop.string("Has no effect: Neutron's groups serve every network."),
    SecurityGroupIngress: prop.list('Traffic to let in.', prop.object('A rule.', rule)).updatable(),
    SecurityGroupEgress: prop.list('Traffic to let out; by default, all.', prop.object('A rule.', rule)).updatable(),
  },
  wraps: {
    type: 'OS::Neutron::SecurityGroup',
    properties: {
      description: 'GroupDescription',
      rules: ({ SecurityGroupIngress = [], SecurityGroupEgress = [] }) => [
        ...SecurityGroupIngress.map((each) => neutronRule('ingress', each)),
        ...SecurityGroupEgress.map((each) => neutronRule('egress', each)),
      ],
    },
  },
});
