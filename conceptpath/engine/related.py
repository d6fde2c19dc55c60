"""The answers to one request for related."""
