state: swift://convect/shop
stacks:
  network-dev: {template: network.yaml, parameters: {cidr: 10.1.0.0/24}, cloud: dev}
  app-dev: {template: app.yaml, environments: [dev.yaml], cloud: dev}
  network-prod: {template: network.yaml, parameters: {cidr: 10.2.0.0/24}, cloud: prod}
  app-prod: {template: app.yaml, environments: [prod.yaml], cloud: prod}
