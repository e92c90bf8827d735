# docker compose up -d, then: docker compose logs web
# Further OKL_* settings go in a file named .env beside this one. See docs/operations.md.
name: okl

x-okl: &okl
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false
  environment:
    OKL_DATABASE_URL: postgresql://okl@postgres:5432/okl
    OKL_REDIS_URL: redis://redis:6379/0
    OKL_LOG_FORMAT: json
    PGPASSFILE: /database-secret/pgpass
  volumes:
    - data:/data
    - database-secret:/database-secret:ro
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  secrets:
    build: .
    volumes:
      - database-secret:/database-secret
    command:
      - sh
      - -ec
      - |
        cd /database-secret
        umask 077
        test -s password || python -c 'import secrets; print(secrets.token_hex(32))' > password
        echo "*:*:*:okl:$$(cat password)" > pgpass

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: okl
      POSTGRES_PASSWORD_FILE: /database-secret/password
    volumes:
      - database:/var/lib/postgresql/data
      - database-secret:/database-secret:ro
    healthcheck:
      # Over TCP, because the image's first start runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=okl]
      interval: 5s
      retries: 20
    depends_on:
      secrets:
        condition: service_completed_successfully

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # It only carries wake-ups, so there is nothing to save.
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 20

  migrate:
    <<: *okl
    restart: "no"
    command: [okl, migrate]
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *okl
    command: [okl, serve, --host, 0.0.0.0, --port, "8700"]
    ports:
      - ${OKL_PUBLISH:-127.0.0.1:8700}:8700
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8700/healthz', timeout=5)"]
      interval: 15s
      start_period: 60s

  worker:
    <<: *okl
    command: [okl, worker]
    healthcheck:
      test: [CMD, okl, health]
      interval: 30s
      start_period: 60s

  beat:
    <<: *okl
    command: [okl, beat]
    healthcheck:
      # Beat rewrites its schedule file every three minutes.
      test: [CMD, sh, -c, 'find "$${TMPDIR:-/tmp}" -name "beat*" -mmin -10 | grep -q .']
      interval: 60s
      start_period: 60s

volumes:
  data:
  database:
  database-secret:
