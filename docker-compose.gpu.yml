# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up --build
services:
  embedder:
    image: talkpoint-embedder-cuda
    build: { args: { TORCH_INDEX: "" } }
    environment:
      # Named, so that a missing driver is an error and not a slow embedder.
      TALKPOINT_EMBEDDER_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]
