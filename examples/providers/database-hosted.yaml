heat_template_version: 2021-04-16

description: An Example::Database that someone else runs. It makes nothing, and only says where that is.

parameters:
  name:
    type: string
    description: The name of the database and of its user.
  password: {type: string, hidden: true}
  database_domain: {type: string, default: db.example.org}

outputs:
  host:
    description: Where clients connect.
    value: {list_join: ['.', [{get_param: name}, {get_param: database_domain}]]}
