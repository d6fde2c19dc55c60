# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up
x-gpu: &gpu
  deploy:
    resources:
      reservations:
        devices:
          - { driver: nvidia, count: 1, capabilities: [gpu] }

services:
  service: *gpu
  train-generator: *gpu
  train-qa: *gpu
