parameters:
  network_stack: network-prod
  servers: {a: {}, b: {flavor: m1.small}}
  keep_data: true
