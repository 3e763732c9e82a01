heat_template_version: 2021-04-16

description: A server on a network of its own.

parameters:
  image: {type: string, default: cirros}
  flavor: {type: string, default: m1.tiny}

resources:
  network:
    type: OS::Neutron::Net

  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: network}
      cidr: 10.10.0.0/24

  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks:
        - subnet: {get_resource: subnet}
          fixed_ip: 10.10.0.10

outputs:
  url:
    value:
      str_replace:
        template: http://ADDRESS/
        params:
          ADDRESS: {get_attr: [server, first_address]}
