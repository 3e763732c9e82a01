heat_template_version: 2021-04-16

description: >
  An application with a database. It does not say what an Example::Database is:
  an environment file or a published template does.

resources:
  password:
    type: OS::Heat::RandomString

  database:
    type: Example::Database
    properties:
      name: shop
      password: {get_attr: [password, value]}

  web:
    type: OS::Nova::Server
    properties:
      image: debian
      flavor: m1.small
      networks: [{network: private}]
      user_data_format: RAW
      user_data:
        str_replace:
          template: |
            #cloud-config
            write_files:
              - {path: /etc/shop/database-url, permissions: '0600', content: '$URL'}
          params:
            $URL:
              make_url:
                scheme: mysql
                username: shop
                password: {get_attr: [password, value]}
                host: {get_attr: [database, host]}
                path: /shop

outputs:
  database_host:
    value: {get_attr: [database, host]}
