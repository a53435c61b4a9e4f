# Copy example.env to .env, fill it in, and run `docker compose up -d`. See docs/deploying.md.
name: fernery

x-fernery: &fernery
  image: fernery
  pull_policy: never
  env_file: .env
  environment:
    FERNERY_PUBLIC_URL: https://${DOMAIN:?Set DOMAIN in .env}
    FERNERY_DATABASE_URL: postgresql://fernery:${DATABASE_PASSWORD:?Set DATABASE_PASSWORD in .env}@postgres:5432/fernery
    FERNERY_REDIS_URL: redis://redis:6379/0
    # Only Caddy publishes a port, so nothing else can reach the web processes.
    FERNERY_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    FERNERY_PULSE_FILE: /tmp/pulse
  volumes:
    - data:/var/lib/fernery
    - models:/var/cache/fernery
    - /tmp
  read_only: true
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 20s
  depends_on:
    migrate: { condition: service_completed_successfully }

x-pulse: &pulse
  test: ["CMD-SHELL", "find $$FERNERY_PULSE_FILE -mmin -1 | grep -q ."]
  interval: 30s
  start_period: 10m

services:
  migrate:
    <<: *fernery
    pull_policy: build
    build: { context: .., dockerfile: docker/Dockerfile }
    command: [manage, migrate]
    restart: "no"
    healthcheck: { disable: true }
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  web:
    <<: *fernery
    command: [web, --host, 0.0.0.0, --processes, "${WEB_PROCESSES:-2}"]

  jobs:
    <<: *fernery
    command: [worker, --only, jobs]
    healthcheck: *pulse

  upkeep:
    <<: *fernery
    command: [worker, --only, upkeep]
    healthcheck: *pulse

  beat:
    <<: *fernery
    command: [beat]
    healthcheck: *pulse

  postgres:
    image: pgvector/pgvector:pg18
    environment:
      POSTGRES_USER: fernery
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C --locale-provider=builtin --builtin-locale=C.UTF-8
    command:
      - postgres
      - --shared_buffers=${DATABASE_MEMORY:-1GB}
      - --maintenance_work_mem=1GB
      - --work_mem=32MB
      - --max_connections=200
      - --max_wal_size=2GB
      - --random_page_cost=1.1
      - --jit=off
      # Statements and error details hold users' text, which must stay out of logs.
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
    # An index is built in parallel, in shared memory as large as maintenance_work_mem.
    shm_size: 1280m
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fernery]
      interval: 5s
      start_period: 5m
    restart: unless-stopped
    stop_grace_period: 2m

  redis:
    image: redis:8-alpine
    # Pending work is kept in PostgreSQL, so there is nothing to save.
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    restart: unless-stopped

  caddy:
    image: caddy:2-alpine
    command: [caddy, run, --config, /etc/caddy/Caddyfile]
    environment:
      DOMAIN: ${DOMAIN}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - caddy:/data
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:2019/config/"]
      interval: 30s
    depends_on:
      web: { condition: service_started }
    restart: unless-stopped

volumes:
  data:
  models:
  postgres:
  caddy:
