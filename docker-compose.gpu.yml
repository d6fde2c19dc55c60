# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up
x-gpu: &gpu
  build:
    context: .
    args: { TORCH_INDEX: "" }
  # Or an image that was built for the CPU would be used again.
  pull_policy: build
  deploy:
    resources:
      reservations:
        devices:
          - { driver: nvidia, count: 1, capabilities: [gpu] }

services:
  service: *gpu
  train-generator: *gpu
  train-qa: *gpu
