"""The answers to one request for tails."""
