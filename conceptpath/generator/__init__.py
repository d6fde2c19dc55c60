"""GPT-2, fine-tuned on walks, and the decoder that makes it arrive."""
