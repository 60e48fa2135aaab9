# Put POSTGRES_PASSWORD (letters and digits) and any HUMDIAL_* settings in a file named .env. See docs/operator.md.
x-humdial: &humdial
  build: .
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgresql://humdial:${POSTGRES_PASSWORD:?set it in .env}@postgres/humdial
    CELERY_BROKER_URL: redis://redis:6379/0
    # A container's own host name means nothing to a browser.
    HUMDIAL_URL: ${HUMDIAL_URL:-http://127.0.0.1:8000}
    HUMDIAL_LOG_LEVEL: info
    # The port is open to this machine alone, so whatever reaches it is the proxy.
    HUMDIAL_PROXY: "*"
  # In a container, localhost is the container. A judge or transcriber on the host has this name.
  extra_hosts:
    - host.docker.internal:host-gateway
  volumes:
    - data:/data

x-worker: &worker
  <<: *humdial
  depends_on:
    web: { condition: service_healthy }
    redis: { condition: service_started }

services:
  web:
    <<: *humdial
    command: serve --host 0.0.0.0 --no-worker
    ports:
      - 127.0.0.1:8000:8000
    depends_on:
      postgres: { condition: service_healthy }
    healthcheck:
      # Without trust_env=False, a proxy named in .env would get this request.
      test:
        - CMD
        - python
        - -c
        - import httpx; httpx.get('http://127.0.0.1:8000/health/ready/', trust_env=False).raise_for_status()
      interval: 10s
      start_period: 60s
  judge:
    <<: *worker
    command: worker --queue default --queue judge --queue drive
  speech:
    <<: *worker
    command: worker --queue speech
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: humdial
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, humdial]
      interval: 5s
  redis:
    image: redis:7
    restart: unless-stopped
    # Messages only wake workers, so Redis needs no disk.
    command: redis-server --save ""

volumes:
  data:
  postgres:
