- name: default
  description: Its name server does not exist.
  ns_records: [{hostname: ns.lab.test., priority: 1}]
  nameservers: [{host: 127.0.0.1, port: 5353}]
  targets:
    - type: fake
      masters: [{host: 127.0.0.1, port: 5354}]
      options: {host: 127.0.0.1, port: 5353}
