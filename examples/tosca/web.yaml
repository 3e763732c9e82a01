tosca_definitions_version: tosca_simple_yaml_1_3
description: A web server on a network of its own, with a volume for its pages.

topology_template:
  inputs:
    cpus:
      type: integer
      default: 1
      constraints: [valid_values: [1, 2, 4]]
    greeting:
      type: string
      default: Hello

  node_templates:
    network:
      type: tosca.nodes.network.Network
      properties: {cidr: 10.30.0.0/24}

    port:
      type: tosca.nodes.network.Port
      requirements:
        - link: network
        - binding: server

    pages:
      type: tosca.nodes.Storage.BlockStorage
      properties: {size: 1 GB}

    server:
      type: tosca.nodes.Compute
      capabilities:
        host:
          properties: {num_cpus: {get_input: cpus}}
        os:
          properties: {distribution: debian}
      requirements:
        - local_storage:
            node: pages
            relationship:
              type: tosca.relationships.AttachesTo
              properties: {location: /var/www/html}

    # It names no host. Convect puts it on the server above, and sizes that server to pass the filter.
    web:
      type: tosca.nodes.WebServer
      requirements:
        - host:
            node_filter:
              capabilities:
                - host:
                    properties:
                      - mem_size: {greater_or_equal: 2 GB}
      interfaces:
        Standard:
          operations:
            create: scripts/install.sh
            configure:
              implementation: scripts/configure.sh
              inputs: {greeting: {get_input: greeting}}

  outputs:
    url:
      value: {concat: ['http://', {get_attribute: [server, public_address]}]}
