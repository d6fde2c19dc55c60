"""The answers to one request for facts."""
