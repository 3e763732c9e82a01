heat_template_version: 2021-04-16
description: AWS::RDS::DBInstance, on Trove. Map the type to this file in an environment, or publish it.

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
    description: Trove offers no choice.
    default: '3306'
    constraints: [{allowed_values: ['3306']}]
  Networks:
    type: comma_delimited_list
    description: Its networks. By default Trove chooses.
    default: []
  DBSecurityGroups: {type: comma_delimited_list, description: 'Has no effect, since Trove makes its own.', default: []}
  KeyName: {type: string, description: 'Has no effect, since Trove allows no login.', default: ''}

resources:
  database:
    type: OS::Trove::Instance
    properties:
      datastore_type: mysql
      flavor: {yaql: {data: {get_param: DBInstanceClass}, expression: "regex('^db[.]').replace($.data, '')"}}
      size: {get_param: AllocatedStorage}
      networks: {repeat: {for_each: {NETWORK: {get_param: Networks}}, template: {network: NETWORK}}}
      databases: [{name: {get_param: DBName}}]
      users:
        - name: {get_param: MasterUsername}
          password: {get_param: MasterUserPassword}
          databases: [{get_param: DBName}]

outputs:
  Endpoint.Address:
    description: Its host name or address.
    value: {get_attr: [database, hostname]}
  Endpoint.Port:
    description: The port that it listens on.
    value: {get_param: Port}
