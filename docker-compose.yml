# (umask 077; deploy/secrets.sh > .env) && docker compose up --build
name: talkpoint

x-service: &service
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 40s

x-token: &token
  TALKPOINT_SERVICE_TOKEN: ${TALKPOINT_SERVICE_TOKEN:?run deploy/secrets.sh > .env}

services:
  orchestrator:
    <<: *service
    image: talkpoint-orchestrator
    build: { context: ., args: { SERVICE: orchestrator } }
    ports: ["${PUBLISH:-127.0.0.1:8000}:8000"]
    environment:
      <<: *token
      TALKPOINT_API_KEY: ${TALKPOINT_API_KEY:?run deploy/secrets.sh > .env}
      TALKPOINT_DATABASE_URL: postgresql://talkpoint:${POSTGRES_PASSWORD:?run deploy/secrets.sh > .env}@postgres/talkpoint
      # The orchestrator calls every address of a name, so --scale spreads the load.
      TALKPOINT_EMBEDDER_URL: http://embedder:8000
      TALKPOINT_CLUSTERER_URL: http://clusterer:8000
      TALKPOINT_LLM_GATEWAY_URL: http://llm-gateway:8000
      TALKPOINT_MAPPER_URL: http://mapper:8000
      TALKPOINT_WEBHOOK_URLS:
      TALKPOINT_WEBHOOK_SECRET:
      TALKPOINT_WEBHOOK_PROJECTS:
      TALKPOINT_WATCH_SECONDS:
    volumes: ["uploads:/data", /tmp]
    depends_on:
      postgres: { condition: service_healthy }
      embedder: { condition: service_started }
      clusterer: { condition: service_started }
      llm-gateway: { condition: service_started }
      mapper: { condition: service_started }

  embedder:
    <<: *service
    image: talkpoint-embedder
    build: { context: ., args: { SERVICE: embedder } }
    environment:
      <<: *token
      OMP_NUM_THREADS:
      TALKPOINT_EMBEDDER_PRELOAD:
    volumes: ["models:/data"]
    tmpfs: [/tmp]

  clusterer:
    <<: *service
    image: talkpoint-clusterer
    build: { context: ., args: { SERVICE: clusterer } }
    environment: *token
    tmpfs: [/tmp]

  llm-gateway:
    <<: *service
    image: talkpoint-llm-gateway
    build: { context: ., args: { SERVICE: llm-gateway } }
    environment:
      <<: *token
      TALKPOINT_REDIS_URL: redis://:${REDIS_PASSWORD:?run deploy/secrets.sh > .env}@redis
      TALKPOINT_LLM_MODEL:
      TALKPOINT_LLM_BASE_URL:
      TALKPOINT_LLM_API_KEY:
      TALKPOINT_LLM_REQUESTS_PER_MINUTE:
      TALKPOINT_LLM_TOKENS_PER_MINUTE:
      TALKPOINT_LLM_USD_PER_MILLION_IN:
      TALKPOINT_LLM_USD_PER_MILLION_OUT:
      OPENAI_API_KEY:
    tmpfs: [/tmp]
    depends_on:
      redis: { condition: service_healthy }

  mapper:
    <<: *service
    image: talkpoint-mapper
    build: { context: ., args: { SERVICE: mapper } }
    environment:
      <<: *token
      TALKPOINT_QDRANT_URL: http://qdrant:6333
      TALKPOINT_QDRANT_API_KEY: ${QDRANT_API_KEY:?run deploy/secrets.sh > .env}
    tmpfs: [/tmp]
    depends_on: [qdrant]

  postgres:
    image: postgres:15
    restart: unless-stopped
    command: [postgres, -c, max_connections=200, -c, log_error_verbosity=terse]
    shm_size: 256mb
    environment:
      POSTGRES_USER: talkpoint
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/secrets.sh > .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, talkpoint]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --requirepass, "${REDIS_PASSWORD:?run deploy/secrets.sh > .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run deploy/secrets.sh > .env}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      retries: 12

  # No volume: SQL holds the vectors, and a missing index is built again.
  qdrant:
    image: qdrant/qdrant:v1.20.2-unprivileged
    restart: unless-stopped
    environment:
      QDRANT__SERVICE__API_KEY: ${QDRANT_API_KEY:?run deploy/secrets.sh > .env}
      QDRANT__SERVICE__ENABLE_CORS: "false"
      QDRANT__TELEMETRY_DISABLED: "true"

volumes:
  uploads:
  models:
  postgres:
  redis:
