heat_template_version: 2021-04-16
description: >-
  AWS::EC2::InternetGateway. It stands for the cloud's external network, and makes nothing: the work is done by
  AWS::EC2::VPCGatewayAttachment.

parameters:
  Tags:
    type: json
    description: Has no effect.
    default: []

outputs:
  OS::stack_id:
    value: {get_param: OS::stack_name}
