"""The one training loop: device, precision, checkpoints."""
