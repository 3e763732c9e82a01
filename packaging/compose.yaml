# An API process, two workers and PostgreSQL on one machine, with the sandbox for a cloud.
#   POSTGRES_PASSWORD=... CONVECT_TOKEN=... docker compose -f packaging/compose.yaml up --build
# For a real cloud, mount a clouds.yaml at /etc/openstack/clouds.yaml, set OS_CLOUD, and give --auth keystone.
name: convect

x-convect: &convect
  build: {context: .., dockerfile: packaging/Containerfile}
  environment:
    CONVECT_DB: postgres://convect@postgres/convect
    PGPASSWORD: ${POSTGRES_PASSWORD:?}
    CONVECT_TOKEN: ${CONVECT_TOKEN:?at least 16 characters}
  # It holds the encryption key, which all must share.
  volumes: [state:/var/lib/convect]
  depends_on:
    postgres: {condition: service_healthy}
  init: true
  restart: unless-stopped
  # A call to the cloud that is in flight may take two minutes.
  stop_grace_period: 150s

services:
  api:
    <<: *convect
    command: [serve, --listen, '0.0.0.0:8004', --public-url, 'http://127.0.0.1:8004', --auth, token, --no-worker]
    ports: ['127.0.0.1:8004:8004']
  worker:
    <<: *convect
    command: [worker]
    deploy: {replicas: 2}
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: convect
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, convect]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  state:
  database:
