parameters:
  network_stack: network-dev
  servers: {a: {}}
