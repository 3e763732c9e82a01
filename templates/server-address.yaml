heat_template_version: 2021-04-16
description: For load-balancer.yaml. A reference to it gives the address of one of a list of servers.

parameters:
  ids: {type: comma_delimited_list}
  index: {type: number}

resources:
  server:
    type: Convect::Lookup
    properties:
      kind: server
      filters: {id: {get_param: [ids, {get_param: index}]}}

outputs:
  OS::stack_id:
    value: {yaql: {data: {get_attr: [server, addresses]}, expression: '$.data.items().orderBy($[0]).last()[1][0].addr'}}
