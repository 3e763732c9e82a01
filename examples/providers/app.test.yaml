tests:
  - name: with a hosted database
    environments: [hosted.env.yaml]
    expect:
      outputs: {database_host: shop.db.example.org}

  - name: with a stand-in
    stand_ins:
      Example::Database:
        attributes: {host: db.test}
    expect:
      outputs: {database_host: db.test}

  - name: without a database
    expect:
      error: Example::Database
