heat_template_version: 2021-04-16
description: AWS::EC2::VPC. A network, and a router that its subnets find by their common name.

parameters:
  CidrBlock:
    type: string
    description: Has no effect, since only subnets have addresses in Neutron.
    default: ''
  InstanceTenancy:
    type: string
    description: Has no effect.
    default: default
    constraints: [{allowed_values: [default, dedicated]}]
  Tags:
    type: json
    description: A list of Key and Value. Each becomes a tag KEY=VALUE of the network.
    default: []

resources:
  network:
    type: OS::Neutron::Net
    properties:
      name: {get_param: OS::stack_name}
      tags:
        yaql:
          data: {get_param: Tags}
          expression: $.data.select(concat(str($.Key), '=', str($.Value)))
  router:
    type: OS::Neutron::Router
    properties:
      name: {get_param: OS::stack_name}

outputs:
  OS::stack_id:
    value: {get_resource: network}
