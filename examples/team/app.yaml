heat_template_version: 2021-04-16
parameters:
  network_stack: {type: string}
  servers: {type: json}
  keep_data: {type: boolean, default: false}
  db_password: {type: string, hidden: true}
resources:
  network:
    type: Convect::Lookup
    properties: {kind: stack, filters: {name: {get_param: network_stack}}}
  data:
    type: OS::Cinder::Volume
    properties: {size: 1}
    lifecycle:
      protect: {get_param: keep_data}
      ignore: [metadata.last_backup]
  web:
    type: Convect::KeyedGroup
    update_policy: {rolling_update: {max_batch_size: 1}}
    properties:
      members: {get_param: servers}
      resource_def:
        type: OS::Nova::Server
        properties:
          name: web-%key%
          image: cirros
          flavor: m1.tiny
          networks: [{subnet: {get_attr: [network, outputs, subnet]}}]
          user_data_format: RAW
          user_data:
            str_replace:
              template: "#!/bin/sh\numask 077; echo 'PASSWORD' > /etc/db-password\n"
              params: {PASSWORD: {get_param: db_password}}
outputs:
  servers: {value: {get_attr: [web, refs_map]}}
