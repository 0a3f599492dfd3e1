# An API, two workers, PostgreSQL and S3-style storage. docs/deployment.md makes the secrets.
name: thinslice

x-settings: &settings
  THINSLICE_API_KEYS: ${THINSLICE_API_KEYS:?make the secrets as in docs/deployment.md}
  THINSLICE_DATABASE_URL: postgresql://thinslice@database/thinslice
  PGPASSWORD: &database-password ${DATABASE_PASSWORD:?make the secrets as in docs/deployment.md}
  THINSLICE_STORAGE_URL: s3://thinslice/videos
  THINSLICE_STORAGE_ENDPOINT: http://storage:8080
  THINSLICE_STORAGE_KEY_ID: thinslice
  THINSLICE_STORAGE_SECRET: ${STORAGE_SECRET:?make the secrets as in docs/deployment.md}

x-thinslice: &thinslice
  build:
    context: .
    target: cpu
  environment: *settings
  env_file: .env # any other THINSLICE_* setting, and AWS_* for s3:// sources
  volumes: [data:/data]
  depends_on:
    database: { condition: service_healthy }
    storage: { condition: service_healthy }
  init: true
  restart: unless-stopped
  stop_grace_period: 130s # open requests, then running jobs, get THINSLICE_DRAIN_SECONDS each
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

services:
  api:
    <<: *thinslice
    build:
      context: .
      target: api
    command: [serve, --no-worker]
    ports: ["${PUBLISH:-127.0.0.1:8000}:8000"]

  worker:
    <<: *thinslice
    command: [worker]
    deploy:
      replicas: ${WORKERS:-2}

  # docker compose --profile gpu up
  gpu-worker:
    <<: *thinslice
    profiles: [gpu]
    build:
      context: .
      target: cuda
    command: [worker]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

  database:
    image: postgres:17
    # Each process may hold 25 connections, so this serves the API and 18 workers.
    command: [postgres, -c, max_connections=500]
    environment:
      POSTGRES_USER: thinslice
      POSTGRES_PASSWORD: *database-password
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      # Over TCP, as the server that makes the database on a first start listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=thinslice]
      interval: 3s
      retries: 20
    restart: unless-stopped

  # Each object is a plain file, so a deleted video is gone at once.
  storage:
    image: rclone/rclone:1.73.3
    # The folder is the bucket. Without --etag-hash=, a listing hashes every video.
    entrypoint: [sh, -c, "mkdir -p /data/thinslice && exec rclone serve s3 /data --addr=:8080 --etag-hash="]
    environment:
      RCLONE_AUTH_KEY: '"thinslice,${STORAGE_SECRET:?make the secrets as in docs/deployment.md}"'
    volumes: [storage:/data]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "8080"]
      interval: 3s
      retries: 20
    restart: unless-stopped

volumes:
  data:
  database:
  storage:
