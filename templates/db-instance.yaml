heat_template_version: 2021-04-16
description: >-
  AWS::RDS::DBInstance. MariaDB on a server, with its data on a volume. The image needs cloud-init, curl, systemd, and
  apt or dnf.

parameters:
  DBName:
    type: string
    description: The database to make.
    constraints: [{allowed_pattern: '\w+'}]
  MasterUsername:
    type: string
    description: The user who owns it.
    constraints: [{allowed_pattern: '\w+'}]
  MasterUserPassword: {type: string, description: That user's password., hidden: true}
  AllocatedStorage: {type: number, description: The size of its volume in GB.}
  DBInstanceClass: {type: string, description: 'Its flavor, with "db." before it, such as db.m1.small.'}
  Engine:
    type: string
    description: The kind of database.
    constraints: [{allowed_values: [MySQL]}]
  Port:
    type: string
    description: The port that it listens on.
    default: '3306'
    constraints: [{allowed_pattern: '\d+'}]
  DBSecurityGroups:
    type: comma_delimited_list
    description: The server's security groups. By default it has one that opens its port.
    default: []
  Subnets:
    type: comma_delimited_list
    description: The server's subnets. By default Nova chooses a network.
    default: []
  DbImageId:
    type: string
    description: The server's image. By default, the newest that has the tag convect-guest.
    default: ''
    tags: [convect:inherited]
  KeyName: {type: string, description: A key pair to log in with., default: ''}

conditions:
  finds_image: {equals: [{get_param: DbImageId}, '']}
  opens_port: {equals: [{get_param: DBSecurityGroups}, []]}

resources:
  image:
    type: Convect::Lookup
    condition: finds_image
    properties: {kind: image, filters: {tags: [convect-guest], status: active}, sort_by: [-created_at]}

  port:
    type: OS::Neutron::SecurityGroup
    condition: opens_port
    properties:
      rules: [{protocol: tcp, port_range_min: {get_param: Port}, port_range_max: {get_param: Port}}]

  data:
    type: OS::Cinder::Volume
    properties:
      size: {get_param: AllocatedStorage}

  handle:
    type: OS::Heat::WaitConditionHandle

  server:
    type: OS::Nova::Server
    properties:
      image: {if: [finds_image, {get_resource: image}, {get_param: DbImageId}]}
      flavor: {yaql: {data: {get_param: DBInstanceClass}, expression: "regex('^db[.]').replace($.data, '')"}}
      key_name: {get_param: KeyName}
      security_groups: {if: [opens_port, [{get_resource: port}], {get_param: DBSecurityGroups}]}
      networks: {repeat: {for_each: {SUBNET: {get_param: Subnets}}, template: {subnet: SUBNET}}}
      block_device_mapping_v2: [{volume_id: {get_resource: data}, boot_index: -1}]
      # A rebuild keeps the address and the volume, and runs the script again.
      user_data_update_policy: REBUILD
      user_data_format: RAW
      user_data:
        str_replace:
          params:
            '%notify%': {get_attr: [handle, curl_cli]}
            '%volume%': {get_resource: data}
            '%port%': {get_param: Port}
            '%database%': {get_param: DBName}
            '%user%': {get_param: MasterUsername}
            # As an SQL string on one line.
            '%password%':
              str_replace:
                template: {get_param: MasterUserPassword}
                params: {"\\": "\\\\", "'": "''", "\n": "\\n"}
          template: |
            #!/bin/sh
            set -eu
            report() { %notify% --data-binary "{\"status\": \"$1\"}"; }
            trap 'report FAILURE' EXIT

            disk=$(ls /dev/disk/by-id/*"$(echo %volume% | cut -c1-20)"* | head -n 1)
            blkid "$disk" || mkfs.ext4 "$disk"
            mkdir -p /var/lib/mysql
            echo "$disk /var/lib/mysql ext4 defaults 0 2" >>/etc/fstab
            mount /var/lib/mysql
            rm -rf /var/lib/mysql/lost+found

            if command -v apt-get >/dev/null; then
              apt-get update
              DEBIAN_FRONTEND=noninteractive apt-get install -y mariadb-server
              settings=/etc/mysql/mariadb.conf.d
            else
              dnf install -y mariadb-server
              settings=/etc/my.cnf.d
            fi
            chown -R mysql: /var/lib/mysql
            if command -v restorecon >/dev/null; then restorecon -R /var/lib/mysql; fi
            printf '[mysqld]\nbind-address = 0.0.0.0\nport = %port%\n' >"$settings/zz-rds.cnf"
            systemctl enable mariadb
            systemctl restart mariadb

            mysql <<'SQL'
            CREATE DATABASE IF NOT EXISTS `%database%`;
            CREATE OR REPLACE USER '%user%'@'%' IDENTIFIED BY '%password%';
            GRANT ALL PRIVILEGES ON `%database%`.* TO '%user%'@'%';
            SQL
            trap - EXIT
            report SUCCESS

  ready:
    type: OS::Heat::WaitCondition
    depends_on: server
    properties: {handle: {get_resource: handle}, timeout: 900}

outputs:
  Endpoint.Address:
    description: The server's address.
    value: {get_attr: [server, first_address]}
  Endpoint.Port:
    description: The port that it listens on.
    value: {get_param: Port}
