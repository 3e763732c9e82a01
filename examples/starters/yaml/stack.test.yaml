tests:
  - name: a larger flavor resizes the server
    expect:
      plan: {server: create}
      outputs: {url: 'http://10.10.0.10/'}
    updates:
      - parameters: {flavor: m1.small}
        expect:
          plan: {server: update, '*': none}

  - name: an unknown image is refused
    parameters: {image: no-such-image}
    expect:
      error: no-such-image
