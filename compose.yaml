# A server, two workers and PostgreSQL. It reads .env, where POSTGRES_PASSWORD must be set, and
# plyground.toml, which must exist.
x-plyground: &plyground
  build: .
  restart: unless-stopped
  env_file: .env
  environment:
    PLYGROUND_DB: postgres://plyground@database/plyground
    # Not in the URL, where a / or an @ would have to be escaped.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
  volumes:
    - ./plyground.toml:/home/plyground/plyground.toml:ro
    - home:/home/plyground
  depends_on:
    database:
      condition: service_healthy

services:
  server:
    <<: *plyground
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports:
      - 127.0.0.1:3010:3010

  worker:
    <<: *plyground
    command: [worker]
    deploy:
      replicas: 2

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: plyground
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - data:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, localhost, --username, plyground]
      interval: 2s
      retries: 30

volumes:
  data:
  home:
