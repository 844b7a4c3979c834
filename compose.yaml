# Tidegate and its own Postgres. Settings go in .env, beside this file: see docs/operations/running.md.
name: tidegate

services:
  tidegate:
    build: .
    init: true
    restart: unless-stopped
    # Tidegate takes up to 25 s to finish its requests and jobs.
    stop_grace_period: 30s
    env_file: .env
    environment:
      DATABASE_URL: postgresql://tidegate:${POSTGRES_PASSWORD}@postgres/tidegate
    ports:
      - 127.0.0.1:4700:4700
    volumes:
      - home:/data
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    # No later than the pg_dump in Tidegate's image.
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: tidegate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put one in .env, made with openssl rand -hex 16}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new database answers on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tidegate]
      interval: 2s
      retries: 30

volumes:
  home:
  database:
