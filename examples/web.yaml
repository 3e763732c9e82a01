heat_template_version: 2021-04-16

description: A server on a network of its own, with a volume and a floating IP.

parameters:
  image:
    type: string
    default: cirros
    constraints:
      - custom_constraint: glance.image
  flavor:
    type: string
    default: m1.tiny
    constraints:
      - custom_constraint: nova.flavor
  public_network:
    type: string
    description: The external network that floating IPs come from.
    default: public
  volume_size:
    type: number
    description: In GB. It can grow, but not shrink.
    default: 1
  greeting:
    type: string
    description: Goes into the user data, so a change replaces the server.
    default: Hello

resources:
  network:
    type: OS::Neutron::Net

  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: network}
      cidr: 10.20.0.0/24

  router:
    type: OS::Neutron::Router
    properties:
      external_gateway_info:
        network: {get_param: public_network}

  router_interface:
    type: OS::Neutron::RouterInterface
    properties:
      router: {get_resource: router}
      subnet: {get_resource: subnet}

  firewall:
    type: OS::Neutron::SecurityGroup
    properties:
      rules:
        repeat:
          for_each: {<port>: ['22', '80']}
          template: {protocol: tcp, port_range_min: <port>, port_range_max: <port>}

  port:
    type: OS::Neutron::Port
    properties:
      network: {get_resource: network}
      security_groups: [{get_resource: firewall}]

  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks:
        - port: {get_resource: port}
      user_data_format: RAW
      user_data:
        str_replace:
          template: |
            #!/bin/sh
            echo "$GREETING" > /etc/motd
          params:
            $GREETING: {get_param: greeting}

  volume:
    type: OS::Cinder::Volume
    properties:
      size: {get_param: volume_size}

  attachment:
    type: OS::Cinder::VolumeAttachment
    properties:
      instance_uuid: {get_resource: server}
      volume_id: {get_resource: volume}

  floating_ip:
    type: OS::Neutron::FloatingIP
    properties:
      floating_network: {get_param: public_network}
      port_id: {get_resource: port}

outputs:
  address:
    description: Where the server is reached from outside.
    value: {get_attr: [floating_ip, floating_ip_address]}
  private_address:
    value: {get_attr: [port, fixed_ips, 0, ip_address]}
