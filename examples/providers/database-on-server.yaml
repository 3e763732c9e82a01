heat_template_version: 2021-04-16

description: An Example::Database on a server of its own.

parameters:
  name:
    type: string
    description: The name of the database and of its user.
    constraints: [{allowed_pattern: '[a-z_]+'}]
  password:
    type: string
    hidden: true
    constraints: [{allowed_pattern: '[A-Za-z0-9]+'}]
  database_image: {type: string, default: debian}
  database_flavor: {type: string, default: m1.small}
  database_network: {type: string, default: private}

resources:
  port:
    type: OS::Neutron::Port
    properties:
      network: {get_param: database_network}

  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: database_image}
      flavor: {get_param: database_flavor}
      networks: [{port: {get_resource: port}}]
      user_data_format: RAW
      user_data:
        str_replace:
          template: |
            #!/bin/sh -e
            apt-get update && apt-get install -y mariadb-server
            printf '[mysqld]\nbind-address = 0.0.0.0\n' > /etc/mysql/mariadb.conf.d/99-listen.cnf
            systemctl restart mariadb
            mariadb -e "create database $NAME; grant all on $NAME.* to $NAME identified by '$PASSWORD'"
          params:
            $NAME: {get_param: name}
            $PASSWORD: {get_param: password}

outputs:
  host:
    description: Where clients connect.
    value: {get_attr: [port, fixed_ips, 0, ip_address]}
