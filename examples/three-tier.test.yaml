tests:
  - name: it runs with no parameters, and a second apply changes nothing
    expect:
      plan:
        front-balancer: create
        web-nova-1: create
        web-nova-2: create
        db-server:
          properties: {tags: [three-tier]}
        floating_ip: absent
      outputs:
        url: {$matches: '^http://10\.30\.0\.\d+/$'}
    updates:
      - expect: {plan: none}

  - name: going public adds only an address
    stand_ins:
      OS::Neutron::FloatingIP:
        attributes: {floating_ip_address: 203.0.113.7}
    updates:
      - parameters: {floating_ip: true}
        expect:
          plan: {floating_ip: create, '*': none}
          outputs: {url: 'http://203.0.113.7/'}
