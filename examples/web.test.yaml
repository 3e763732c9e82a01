tests:
  - name: a volume grows in place, and a new greeting replaces the server
    expect:
      outputs:
        private_address: {$matches: '^10\.20\.0\.'}
    updates:
      - parameters: {volume_size: 2}
        expect:
          plan:
            volume: {action: update, properties: {size: 2}}
            server: none
      - parameters: {greeting: Hi}
        expect:
          plan: {server: replace, port: none}
