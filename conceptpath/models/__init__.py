"""What the generator, the judge and the tasks share: the encoder, the training loop, devices and saved files."""
