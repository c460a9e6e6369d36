# A team server and its database. docs/server.md has the rest.
#   put chain.pem and key.pem in tls/, readable by user 10001
#   echo "DATABASE_PASSWORD=$(openssl rand -hex 24)" > .env
#   docker compose up --detach
#   docker compose run --rm server member add Ann --project 'git.example/acme/*'
name: daybook

services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: daybook
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?put it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, daybook]
      interval: 5s
      retries: 12

  server:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    command: [serve, --listen, "0.0.0.0:7717", --tls-cert, /tls/chain.pem, --tls-key, /tls/key.pem]
    environment:
      DATABASE_URL: postgres://daybook:${DATABASE_PASSWORD}@database/daybook?sslmode=disable
    volumes:
      - ./tls:/tls:ro
    ports:
      - "7717:7717"
    stop_grace_period: 30s
    depends_on:
      database:
        condition: service_healthy

volumes:
  database:
