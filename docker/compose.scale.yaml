# Adds PgBouncer and one shared embedder. COMPOSE_FILE in .env switches it on.

x-shares: &shares
  environment:
    FERNERY_EMBEDDER_URL: http://embedder:8701
    FERNERY_PGBOUNCER_URL: postgresql://fernery:${DATABASE_PASSWORD}@pgbouncer:6432/fernery
  depends_on:
    embedder: { condition: service_healthy }
    pgbouncer: { condition: service_healthy }

services:
  web: *shares
  jobs: *shares
  upkeep: *shares

  embedder:
    extends: { file: compose.yaml, service: beat }
    command: [embedder, --host, 0.0.0.0]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8701/healthz')"]
      interval: 5s

  pgbouncer:
    build:
      dockerfile_inline: |
        FROM debian:trixie-slim
        RUN apt-get update && apt-get install -y --no-install-recommends pgbouncer postgresql-client \
            && rm -r /var/lib/apt/lists
        USER postgres
    command: [pgbouncer, /etc/pgbouncer/pgbouncer.ini]
    configs:
      - { source: pgbouncer, target: /etc/pgbouncer/pgbouncer.ini }
      - { source: users, target: /etc/pgbouncer/users.txt }
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "6432", --username, fernery]
      interval: 5s
    depends_on:
      postgres: { condition: service_healthy }
    restart: unless-stopped

configs:
  pgbouncer:
    file: pgbouncer.ini
  users:
    content: '"fernery" "${DATABASE_PASSWORD}"'
