heat_template_version: 2021-04-16
description: >-
  AWS::ElasticLoadBalancing::LoadBalancer. HAProxy on a server, which gets its configuration as a software deployment.
  The image needs an agent for deployments, systemd, and HAProxy or else apt or dnf.

parameters:
  Listeners:
    type: json
    description: A list of LoadBalancerPort, InstancePort and Protocol, which is HTTP or TCP.
  HealthCheck:
    type: json
    description: Its Target, such as "HTTP:80/health" or "TCP:80", Interval, Timeout, HealthyThreshold and UnhealthyThreshold.
    default: {}
  Instances:
    type: comma_delimited_list
    description: The ids of servers to spread requests over. A group adds its members.
    default: []
  Members:
    type: json
    description: A list of id and address, for the instances whose addresses are known. A group adds its members.
    default: []
  SecurityGroups:
    type: comma_delimited_list
    description: The server's security groups. By default it has one that opens the listeners' ports.
    default: []
  Subnets:
    type: comma_delimited_list
    description: The server's subnets. By default Nova chooses a network.
    default: []
  AvailabilityZones: {type: comma_delimited_list, description: Has no effect.}
  AppCookieStickinessPolicy: {type: string, description: Has no effect., default: ''}
  LBCookieStickinessPolicy: {type: string, description: Has no effect., default: ''}
  LbImageId:
    type: string
    description: The server's image. By default, the newest that has the tag convect-guest.
    default: ''
    tags: [convect:inherited]
  LbFlavor:
    type: string
    description: The server's flavor. By default, the smallest with 1 GB of memory.
    default: ''
    tags: [convect:inherited]
  KeyName:
    type: string
    description: A key pair to log in with.
    default: ''
    tags: [convect:inherited]

conditions:
  finds_image: {equals: [{get_param: LbImageId}, '']}
  finds_flavor: {equals: [{get_param: LbFlavor}, '']}
  opens_ports: {equals: [{get_param: SecurityGroups}, []]}

resources:
  image:
    type: Convect::Lookup
    condition: finds_image
    properties: {kind: image, filters: {tags: [convect-guest], status: active}, sort_by: [-created_at]}
  flavor:
    type: Convect::Lookup
    condition: finds_flavor
    properties: {kind: flavor, filters: {ram: {min: 1024}}, sort_by: [ram, vcpus]}

  ports:
    type: OS::Neutron::SecurityGroup
    condition: opens_ports
    properties:
      rules:
        yaql:
          data: {get_param: Listeners}
          expression: $.data.select(int($.LoadBalancerPort)).select({protocol => tcp, port_range_min => $, port_range_max => $})

  server:
    type: OS::Nova::Server
    properties:
      image: {if: [finds_image, {get_resource: image}, {get_param: LbImageId}]}
      flavor: {if: [finds_flavor, {get_resource: flavor}, {get_param: LbFlavor}]}
      key_name: {get_param: KeyName}
      security_groups: {if: [opens_ports, [{get_resource: ports}], {get_param: SecurityGroups}]}
      networks: {repeat: {for_each: {SUBNET: {get_param: Subnets}}, template: {subnet: SUBNET}}}
      user_data_format: SOFTWARE_CONFIG

  # The instances that were given only by id.
  unlisted:
    type: OS::Heat::Value
    properties:
      value:
        yaql:
          data: {ids: {get_param: Instances}, members: {get_param: Members}}
          expression: let(listed => $.data.members.select($.id).toSet()) -> $.data.ids.where(not ($ in $listed))
  found:
    type: OS::Heat::ResourceGroup
    properties:
      count: {yaql: {data: {get_attr: [unlisted, value]}, expression: $.data.len()}}
      resource_def:
        type: server-address.yaml
        properties: {ids: {get_attr: [unlisted, value]}, index: '%index%'}

  reload:
    type: OS::Heat::SoftwareConfig
    properties:
      group: script
      inputs: [{name: haproxy_config}]
      config: |
        #!/bin/sh
        set -eu
        if ! command -v haproxy >/dev/null; then
          if command -v apt-get >/dev/null; then
            apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y haproxy
          else
            dnf install -y haproxy
          fi
        fi
        if command -v selinuxenabled >/dev/null && selinuxenabled; then setsebool -P haproxy_connect_any 1; fi
        printf '%s\n' "$haproxy_config" >/etc/haproxy/next.cfg
        haproxy -c -f /etc/haproxy/next.cfg
        mv /etc/haproxy/next.cfg /etc/haproxy/haproxy.cfg
        systemctl enable haproxy
        systemctl reload-or-restart haproxy

  # A member that leaves is deleted only after the server has reported that this is applied.
  configuration:
    type: OS::Heat::SoftwareDeployment
    properties:
      server: {get_resource: server}
      config: {get_resource: reload}
      input_values:
        haproxy_config:
          yaql:
            data:
              listeners: {get_param: Listeners}
              health: {get_param: HealthCheck}
              members: {get_param: Members}
              found: {get_attr: [found, refs]}
            expression: |
              let(listeners => $.data.listeners, health => $.data.health,
                  addresses => ($.data.members.select($.address).toList() + $.data.found).distinct().toList(),
                  target => str($.data.health.get('Target', 'TCP:')).split(':', 1))
              -> let(port => $target[-1].split('/', 1)[0], path => '/' + ($target[-1].split('/', 1) + [''])[1])
              -> let(check => switch(
                  $health.len() = 0 => ['  default-server check'],
                  true => [
                    '  timeout check ' + str(int($health.Timeout)) + 's',
                    '  default-server check inter ' + str(int($health.Interval)) + 's'
                      + ' rise ' + str(int($health.HealthyThreshold)) + ' fall ' + str(int($health.UnhealthyThreshold))
                      + switch($port = '' => '', true => ' port ' + str(int($port)))
                  ] + switch(
                    $target[0].toUpper() = 'HTTP' => ["  option httpchk GET '" + $path.replace("'", '%27').replace("\n", '%0A') + "'"],
                    true => [])))
              -> ([
                'global', '  maxconn 4096', '  user haproxy', '  group haproxy',
                'defaults', '  balance roundrobin', '  retries 3', '  option redispatch',
                '  timeout connect 5s', '  timeout client 50s', '  timeout server 50s'
              ] + $listeners.selectMany(
                let(front => str(int($.LoadBalancerPort)), back => str(int($.InstancePort)), protocol => $.Protocol.toUpper())
                -> ['listen port-' + $front, '  bind :' + $front]
                  + {HTTP => ['  mode http', '  option forwardfor'], TCP => ['  mode tcp']}[$protocol]
                  + $check
                  + $addresses.select('  server ' + $ + ' ' + $ + ':' + $back).toList()
              ).toList()).join("\n")

outputs:
  DNSName:
    description: The server's address.
    value: {get_attr: [server, first_address]}
  CanonicalHostedZoneName: {description: Always empty., value: ''}
  CanonicalHostedZoneNameID: {description: Always empty., value: ''}
  SourceSecurityGroup.GroupName:
    description: A security group of the server, for the instances to let in.
    value: {if: [opens_ports, {get_resource: ports}, {get_param: [SecurityGroups, 0]}]}
  SourceSecurityGroup.OwnerAlias: {description: Always empty., value: ''}
